# stdexec, the reference implementation of std::execution.
version: 1
namespaces: [stdexec, exec, experimental]
aliases: [{from: experimental::execution, to: exec}]
signature-headers: [stdexec/execution.hpp, exec/static_thread_pool.hpp]
types:
  - names: [exec::static_thread_pool]
    kind: pool
    queue: unbounded
    destructor: drains
    threads: 0
    needs-threads: true
    methods:
      - {names: [get_scheduler], role: forward}
functions:
  - {names: [stdexec::schedule], role: continuation, executor: 0}
  - {names: [stdexec::continues_on], role: continuation, executor: 1, when: [{argument: 1}]}
  - {names: [stdexec::continues_on], role: continuation, executor: 0}
  - {names: [stdexec::then, stdexec::let_value, stdexec::upon_error, stdexec::bulk], role: continuation}
  - {names: [stdexec::get_parallel_scheduler], role: global-pool, global: the parallel scheduler}
  - {names: [stdexec::sync_wait], role: wait, no-timed-form: true}
