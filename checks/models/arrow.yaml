# Apache Arrow's pools and futures.
version: 1
namespaces: [arrow]
signature-headers: [arrow/api.h]
types:
  - names: [arrow::Result]
    kind: holder
    methods:
      - {names: [ValueOrDie, ValueUnsafe, MoveValueUnsafe], role: forward}
  - names: [arrow::internal::ThreadPool]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: 0
    methods:
      - {names: [Make], role: construct}
      - {names: [WaitForIdle], role: join}
      - {names: [Shutdown], role: stop, when: [{argument: 0, values: [0]}]}
      - {names: [Shutdown], role: join}
      - {names: [GetNumTasks], role: size}
  - names: [arrow::internal::Executor]
    kind: executor
    methods:
      - {names: [Spawn, Submit], role: submit, binds-arguments: true}
  - names: [arrow::Future]
    kind: future
    methods:
      - {names: [Wait], role: poll, timeout: 0, when: [{argument: 0}]}
      - {names: [Wait, result, status, MoveResult], role: wait}
      - {names: [is_finished], role: poll}
      - {names: [Then], role: continuation}
      - {names: [MakeFinished], role: settled}
functions:
  - {names: [arrow::internal::GetCpuThreadPool], role: global-pool, global: Arrow's CPU pool}
