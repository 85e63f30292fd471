# Boost.Thread and Boost.Lockfree. Types that mirror the standard library's are in std.yaml.
version: 1
namespaces: [boost]
signature-headers: [boost/version.hpp]
types:
  - names: [boost::thread]
    kind: thread
    methods:
      - {names: [constructor], role: thread, binds-arguments: true, when: [{argument: 0}]}
      - {names: [join], role: join}
      - {names: [try_join_for, try_join_until, timed_join], role: join, timeout: 0}
      - {names: [detach], role: detach}
      - {names: [interrupt], role: cancel}
      - {names: [native_handle], role: forward}
      - {names: [hardware_concurrency], role: core-count}
  - names: [boost::thread_group]
    kind: thread
    methods:
      - {names: [create_thread], role: thread, value: 0}
      - {names: [join_all], role: join}
  # Its destructor interrupts the workers, and each exits at its first interruption point.
  - names: [boost::executors::basic_thread_pool]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: 0
    needs-threads: true
    unnamed-workers: true
    methods:
      - {names: [submit], role: submit}
      - {names: [join, interrupt_and_join], role: join}
      - {names: [close], role: stop}
  - names: [boost::future, boost::unique_future, boost::shared_future]
    kind: future
    methods:
      - {names: [get], role: wait}
      - {names: [wait], role: wait, hides-errors: true}
      - {names: [wait_for, wait_until], role: poll, timeout: 0, success: 0, failure: 1}
      - {names: [timed_wait, timed_wait_until], role: poll, timeout: 0}
      - {names: [is_ready, has_value, has_exception], role: poll}
      - {names: [get_state], role: poll, success: 2}
      - {names: [then], role: continuation}
      - {names: [share], role: forward}
  - names: [boost::concurrent::sync_queue, boost::concurrent::sync_deque,
            boost::concurrent::sync_priority_queue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [push, push_back, wait_push, wait_push_back, try_push, try_push_back], role: push, value: 0}
      - {names: [pull, pull_front, wait_pull, wait_pull_front], role: pop, value: 0, blocks: true}
      - {names: [try_pull, try_pull_front, nonblocking_pull, nonblocking_pull_front], role: pop, value: 0}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
  - names: [boost::concurrent::sync_bounded_queue]
    kind: queue
    queue: bounded
    capacity: 0
    methods:
      - {names: [push, push_back, wait_push_back], role: push, value: 0, blocks: true}
      - {names: [try_push_back, nonblocking_push_back], role: push, value: 0, refuses: true, success: 0}
      - {names: [pull, pull_front, wait_pull_front], role: pop, value: 0, blocks: true}
      - {names: [try_pull_front, nonblocking_pull_front], role: pop, value: 0}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
  # One that can grow is not called unbounded, since bounded_push keeps to the nodes that it has.
  - names: [boost::lockfree::queue, boost::lockfree::spsc_queue, boost::lockfree::stack]
    kind: queue
    queue: bounded
    methods:
      - {names: [bounded_push], role: push, value: 0, refuses: true}
      - names: [push]
        role: push
        value: 0
        refuses: true
        when: [{argument: this, names: [spsc_queue, capacity, fixed_sized]}]
      - {names: [push], role: push, value: 0}
      - {names: [pop], role: pop, value: 0}
      - {names: [empty], role: empty}
functions:
  # boost::launch::deferred is 2: the task runs on the thread that waits.
  - {names: [boost::async], role: settled, when: [{argument: 0, values: [2]}]}
  - {names: [boost::async], role: async, binds-arguments: true}
  - {names: [boost::wait_for_all], role: wait, no-timed-form: true}
  - {names: [boost::make_ready_future, boost::wait_for_any], role: settled}
  - {names: [boost::this_thread::sleep, boost::this_thread::sleep_for, boost::this_thread::sleep_until], role: sleep}
  - {names: [boost::this_thread::yield], role: yield}
  - {names: [boost::this_thread::get_id], role: current-thread}
