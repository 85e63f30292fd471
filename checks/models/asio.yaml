# Boost.Asio, standalone Asio and Boost.Beast.
version: 1
namespaces: [boost, asio]
signature-headers: [asio/version.hpp]
aliases: [{from: asio, to: boost::asio}]
types:
  - names: [boost::asio::thread_pool]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: 0
    needs-threads: true
    unnamed-workers: true
    methods:
      - {names: [get_executor, executor], role: forward}
      - {names: [join, wait], role: join}
      - {names: [stop], role: stop}
      - {names: [attach], role: run-loop}
  - names: [boost::asio::io_context, boost::asio::io_service]
    kind: event-loop
    queue: unbounded
    methods:
      - {names: [get_executor], role: forward}
      - {names: [post], role: submit}
      - {names: [dispatch], role: submit, may-run-inline: true}
      - {names: [run, run_for, run_until, run_one, poll], role: run-loop}
      - {names: [stop], role: stop}
  - names: [boost::asio::thread_pool::basic_executor_type, boost::asio::io_context::basic_executor_type,
            boost::asio::any_io_executor, boost::asio::executor]
    kind: executor
    methods:
      - {names: [constructor, context], role: forward}
      - {names: [execute], role: submit}
  - names: [boost::asio::strand, boost::asio::io_context::strand]
    kind: executor
    methods:
      - {names: [constructor], role: strand, value: 0}
      - {names: [post, execute], role: submit}
      - {names: [wrap], role: wrap, value: 0, executor: this}
      - {names: [dispatch], role: submit, may-run-inline: true}
  - names: [boost::asio::basic_system_executor, boost::asio::system_context]
    kind: executor
    global: Asio's system pool
  - names: [boost::asio::awaitable]
    kind: coroutine
  # A synchronous operation polls again when SO_RCVTIMEO expires, so it has no timeout.
  - names: [boost::asio::basic_stream_socket, boost::asio::ssl::stream, boost::beast::basic_stream,
            boost::beast::ssl_stream]
    on-event-loop: true
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [get_executor, lowest_layer, next_layer, socket], role: forward}
      - {names: [connect], role: io}
      - {names: [handshake, write_some, send], role: io, no-timed-form: true, limits: [send],
         remedy: use the asynchronous form and a timer}
      - {names: [read_some, receive], role: io, no-timed-form: true, limits: [receive],
         remedy: use the asynchronous form and a timer}
      - {names: [non_blocking], role: set-timeout, limits: [receive, send]}
      - {names: [available], role: set-timeout, helps: true, limits: [receive]}
      - {names: [async_wait], role: callback, one-shot: true, limits: [receive, send]}
      - names: [async_connect, async_handshake, async_shutdown, async_read_some, async_write_some,
                async_receive, async_send]
        role: callback
        one-shot: true
  # A datagram is sent at once.
  - names: [boost::asio::basic_datagram_socket]
    on-event-loop: true
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [get_executor], role: forward}
      - {names: [receive, receive_from], role: io, no-timed-form: true, limits: [receive],
         remedy: use the asynchronous form and a timer}
      - {names: [non_blocking], role: set-timeout, limits: [receive]}
      - {names: [available], role: set-timeout, helps: true, limits: [receive]}
      - {names: [async_wait], role: callback, one-shot: true, limits: [receive]}
      - {names: [async_connect, async_receive, async_receive_from, async_send, async_send_to],
         role: callback, one-shot: true}
  - names: [boost::asio::basic_socket_acceptor]
    on-event-loop: true
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [get_executor], role: forward}
      - {names: [accept], role: io, accepts: true, no-timed-form: true}
      - {names: [non_blocking], role: set-timeout, limits: [readiness]}
      - {names: [async_wait], role: callback, one-shot: true, limits: [readiness]}
      - {names: [async_accept], role: callback, one-shot: true, accepts: true}
  - names: [boost::asio::ip::basic_resolver]
    methods:
      - {names: [resolve], role: io, unless: [{argument: any, names: [numeric_host]}]}
      - {names: [async_resolve], role: callback, one-shot: true}
  - names: [boost::asio::basic_waitable_timer, boost::asio::basic_deadline_timer]
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [get_executor], role: forward}
      - {names: [wait], role: sleep}
      - {names: [async_wait], role: callback, one-shot: true}
  # Its timeout options apply to asynchronous operations alone.
  - names: [boost::beast::websocket::stream]
    on-event-loop: true
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [get_executor, next_layer], role: forward}
      - {names: [accept, handshake, read, write], role: io, no-timed-form: true, limits: [message],
         remedy: use the asynchronous form and a timer}
      - {names: [async_accept, async_handshake, async_read, async_write, async_close], role: callback,
         one-shot: true}
functions:
  # With no executor the task goes to the system pool.
  - {names: [boost::asio::post, boost::asio::defer], role: submit, when: [{argument: 1}]}
  - {names: [boost::asio::post, boost::asio::defer], role: submit, global: Asio's system pool}
  - {names: [boost::asio::dispatch], role: submit, may-run-inline: true, when: [{argument: 1}]}
  - {names: [boost::asio::dispatch], role: submit, may-run-inline: true,
     when: [{argument: 0, names: [executor_binder]}]}
  - {names: [boost::asio::co_spawn], role: submit, subject: 0, value: 1, coroutine: true,
     hides-errors: true, when: [{argument: 2, names: [detached, detached_t]}]}
  - {names: [boost::asio::co_spawn], role: submit, subject: 0, value: 1, coroutine: true, completion: 2}
  - {names: [boost::asio::spawn], role: submit, subject: 0, value: 1, coroutine: true}
  - {names: [boost::asio::this_coro::executor], role: current-executor}
  - {names: [boost::asio::bind_executor], role: wrap, value: 1, executor: 0}
  - {names: [boost::asio::bind_cancellation_slot, boost::asio::bind_allocator], role: wrap, value: 1}
  - {names: [boost::asio::make_strand], role: strand, value: 0}
  - {names: [boost::asio::use_future_t::operator()], role: forward, value: 0}
  - {names: [boost::beast::get_lowest_layer], role: forward}
  - {names: [boost::beast::bind_front_handler, boost::beast::bind_handler], role: bind}
  - {names: [boost::asio::connect], role: io}
  - names: [boost::asio::read, boost::asio::read_until, boost::beast::http::read,
            boost::beast::http::read_header, boost::beast::http::read_some]
    role: io
    no-timed-form: true
    limits: [receive]
    remedy: use the asynchronous form and a timer
  - names: [boost::asio::write, boost::beast::http::write]
    role: io
    no-timed-form: true
    limits: [send]
    remedy: use the asynchronous form and a timer
  - names: [boost::asio::async_read, boost::asio::async_read_until, boost::asio::async_write,
            boost::asio::async_connect, boost::beast::async_write, boost::beast::http::async_read,
            boost::beast::http::async_read_header, boost::beast::http::async_write]
    role: callback
    one-shot: true
