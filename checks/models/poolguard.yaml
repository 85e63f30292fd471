# poolguard's own runtime, so that code is still checked once a fix has rewritten it.
version: 1
namespaces: [poolguard]
signature-headers: [poolguard/thread_name.hpp]
types:
  - names: [poolguard::thread_pool, poolguard::bs_thread_pool, poolguard::enqueue_pool,
            poolguard::qt_thread_pool, poolguard::tbb_arena]
    kind: pool
    queue: bounded
    destructor: drains
    threads: threads
    max-threads: max_threads
    capacity: capacity
    needs-threads: true
    caller-runs: [{argument: on_full, names: [caller_runs]}]
    grows-last: [{argument: grow, values: [1]}]
    methods:
      - {names: [try_post, try_submit], role: submit, refuses: true, reports-errors: true}
      - {names: [post, detach_task, submit_task, start], role: submit}
      # These throw at the limit for timers. The policy never applies to them.
      - {names: [post_after, post_every], role: submit, value: 1}
      - {names: [enqueue, push_task, run], role: submit, binds-arguments: true}
      - {names: [pool], role: forward}
      - names: [drain, wait_idle, join, wait, wait_for, wait_until, wait_for_tasks,
                wait_for_tasks_duration, wait_for_tasks_until]
        role: join
        timeout: 0
      - {names: [stop_now], role: stop}
      - {names: [set_capacity], role: set-capacity, value: 0}
      - {names: [resize], role: set-threads, value: 0}
      - {names: [running_in_this_thread], role: current-thread}
  # Like the pools that they replace, these drop what is queued when they are destroyed.
  - names: [poolguard::detail::asio_pool, poolguard::folly_executor, poolguard::boost_thread_pool]
    kind: pool
    queue: bounded
    destructor: drops
    threads: threads
    max-threads: max_threads
    capacity: capacity
    needs-threads: true
    caller-runs: [{argument: on_full, names: [caller_runs]}]
    grows-last: [{argument: grow, values: [1]}]
    methods:
      - {names: [add, addWithPriority], role: submit}
      - {names: [pool, get_executor, executor], role: forward}
      - {names: [join, wait], role: join}
      - {names: [stop, close], role: stop}
      - {names: [setNumThreads], role: set-threads, value: 0}
  - names: [poolguard::detail::asio_pool::executor_type]
    kind: executor
  - names: [poolguard::task_group]
    destructor: drains
    methods:
      - {names: [constructor], role: adapter, executor: 0}
      - {names: [submit], role: submit, reports-errors: true}
      - {names: [wait], role: join, timeout: 0, helps: true}
      - {names: [cancel], role: cancel}
  - names: [poolguard::timer]
    methods:
      - {names: [cancel], role: cancel}
      - {names: [cancel_and_wait], role: join, helps: true}
  - names: [poolguard::count]
    kind: holder
  - names: [poolguard::rejected_error]
    kind: queue-full
  # A worker that waits on one of these without a timeout runs the task itself.
  - names: [poolguard::future]
    kind: future
    methods:
      - {names: [get, wait], role: wait, helps: true}
      - {names: [get_for, get_until], role: wait, timeout: 0}
      - {names: [wait_for, wait_until], role: poll, timeout: 0, success: 0, failure: 1}
      - {names: [is_ready], role: poll}
      - {names: [then], role: continuation, executor: 0, reports-errors: true}
      - {names: [cancel], role: cancel}
functions:
  - {names: [poolguard::thread_pool::submit], role: submit, reports-errors: true}
  - {names: [poolguard::boost_thread_pool::submit, poolguard::bs_thread_pool::submit], role: submit, binds-arguments: true}
  - {names: [poolguard::parallel_for_each], role: submit, subject: 0, value: 2, synchronous: true}
  # A full pool rejects the task, whatever its policy.
  - {names: [poolguard::async_submit, poolguard::with_asio::async_submit, poolguard::with_boost_asio::async_submit],
     role: submit, subject: 0, value: function, refuses: true, reports-errors: true}
  - {names: [poolguard::get_all], role: wait, subject: 1, timeout: 0}
  - {names: [poolguard::when_full::call], role: reject-handler, value: 0}
  - {names: [poolguard::get_within, poolguard::wait_within], role: wait, timeout: 1}
  - {names: [poolguard::carry], role: carry-context}
  - {names: [poolguard::available_cores], role: core-count}
  # These shorten a long name themselves.
  - {names: [poolguard::name_this_thread], role: name-thread}
  - {names: [poolguard::name_thread], role: name-thread, subject: 0}
  - {names: [poolguard::named], role: wrap, value: 1, named: true}
