# The event loops of C libraries, and their pools: libuv, libevent, libev and GLib.
version: 1
signature-headers: [uv/version.h, event2/event.h]
types:
  - names: [_GThreadPool]
    kind: pool
    queue: unbounded
    threads: max_threads
    task-from: 0
functions:
  - {names: [uv_listen], role: callback, value: 2, accepts: true}
  - {names: [uv_read_start, uv_udp_recv_start, uv_async_init], role: callback, value: 2}
  - {names: [uv_poll_start], role: callback, value: 2, pollable: true}
  - {names: [uv_timer_start, uv_idle_start, uv_prepare_start, uv_check_start, uv_fs_event_start],
     role: callback, value: 1}
  # With no callback, a request runs at once.
  - {names: [uv_getaddrinfo], role: io, when: [{argument: 2, values: [0]}]}
  - {names: [uv_fs_fsync, uv_fs_fdatasync], role: io, when: [{argument: 3, values: [0]}]}
  - names: [uv_write, uv_tcp_connect, uv_shutdown, uv_getaddrinfo, uv_fs_open, uv_fs_read, uv_fs_write,
            uv_fs_fsync, uv_fs_fdatasync]
    role: callback
    one-shot: true
  - {names: [uv_queue_work], role: submit, value: 2, completion: 3, global: libuv's pool, for-io: true}
  - {names: [uv_run], role: run-loop}
  - {names: [uv_stop], role: stop}
  - {names: [uv_sleep], role: sleep}
  - {names: [uv_cond_wait], role: idle}
  - {names: [uv_cond_timedwait], role: idle, timeout: 2}
  - {names: [uv_sem_wait], role: acquire, blocks: true}
  - {names: [uv_sem_post], role: release}

  # EV_SIGNAL: a signal's handler is part of shutdown.
  - {names: [event_new], role: callback, value: 3, pollable: true, unless: [{argument: 2, bits: 8}]}
  - {names: [event_assign], role: callback, value: 4, pollable: true, unless: [{argument: 3, bits: 8}]}
  - {names: [event_base_once], role: callback, value: 3, pollable: true, one-shot: true}
  - {names: [bufferevent_setcb, evhttp_set_cb, evhttp_set_gencb], role: callback}
  - {names: [evconnlistener_new, evconnlistener_new_bind], role: callback, value: 1, accepts: true}
  - {names: [evutil_make_socket_nonblocking], role: set-timeout, limits: [receive, send, readiness]}
  - {names: [evutil_getaddrinfo], role: io, unless: [{argument: 0, values: [0]}, {argument: ai_flags, bits: 4}]}
  - {names: [event_base_dispatch, event_base_loop], role: run-loop}
  - {names: [event_base_loopbreak, event_base_loopexit], role: stop}

  # libev's initialisers are macros that store the callback in the watcher.
  - {names: [ev_io::cb, ev_watcher::cb], role: entry-point, on-event-loop: true, pollable: true}
  - {names: [ev_timer::cb, ev_periodic::cb, ev_idle::cb, ev_prepare::cb, ev_check::cb, ev_async::cb],
     role: entry-point, on-event-loop: true}
  - {names: [ev_once], role: callback, value: 4, pollable: true, one-shot: true}
  - {names: [ev_run], role: run-loop}
  - {names: [ev_break], role: stop}
  - {names: [ev_sleep], role: sleep}

  - {names: [g_thread_pool_new, g_thread_pool_new_full], role: construct}
  - {names: [g_thread_pool_push], role: submit, subject: 0}
  - {names: [g_thread_pool_unprocessed], role: size}
  - {names: [g_thread_pool_set_max_threads], role: set-threads, value: 1}
  - {names: [g_thread_pool_free], role: stop, when: [{argument: 2, values: [0]}]}
  - {names: [g_thread_pool_free], role: join}
  - {names: [g_task_run_in_thread], role: submit, value: 1, global: GIO's task pool, for-io: true}
  - {names: [g_usleep], role: sleep}
