# Drogon, and Trantor, which has its event loops.
version: 1
namespaces: [drogon, trantor]
signature-headers: [drogon/drogon.h, trantor/net/EventLoop.h]
types:
  - names: [trantor::EventLoop]
    kind: event-loop
    on-event-loop: true
    methods:
      - {names: [queueInLoop], role: submit}
      - {names: [runInLoop], role: submit, may-run-inline: true}
      - {names: [runAt, runAfter], role: callback, one-shot: true}
      - {names: [runEvery], role: callback}
      - {names: [loop], role: run-loop}
      - {names: [quit], role: stop}
  - names: [trantor::ConcurrentTaskQueue]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: 0
    needs-threads: true
    methods:
      - {names: [runTaskInQueue], role: submit}
      - {names: [syncTaskInQueue], role: submit, synchronous: true}
      - {names: [getTaskCount], role: size}
      - {names: [stop], role: stop}
  - names: [drogon::HttpAppFramework]
    methods:
      - {names: [registerHandler, registerHandlerViaRegex], role: callback, value: 1}
      - {names: [run], role: run-loop}
      - {names: [quit], role: stop}
  - names: [drogon::HttpController]
    methods:
      - {names: [registerMethod, registerMethodViaRegex], role: callback, value: 0}
  - names: [drogon::HttpSimpleControllerBase, drogon::WebSocketControllerBase, drogon::HttpFilterBase]
    methods:
      - {names: [asyncHandleHttpRequest, handleNewMessage, handleNewConnection, doFilter],
         role: entry-point, on-event-loop: true}
  - names: [drogon::HttpClient]
    methods:
      - {names: [sendRequest], role: callback, one-shot: true, when: [{argument: callback}]}
      - {names: [sendRequest], role: io}
  - names: [drogon::orm::DbClient]
    methods:
      - {names: [execSqlAsync], role: callback, one-shot: true}
      - {names: [execSqlSync], role: io}
  - names: [drogon::Task]
    kind: coroutine
functions:
  - {names: [drogon::sync_wait], role: wait, no-timed-form: true}
