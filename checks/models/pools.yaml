# Small pool and queue libraries: Taskflow, BS::thread_pool, moodycamel and cpp-httplib; and OpenMP.
version: 1
namespaces: [tf, BS, moodycamel, httplib]
signature-headers: [taskflow/taskflow.hpp, BS_thread_pool.hpp, BS_thread_pool_light.hpp, httplib.h,
                    concurrentqueue.h, blockingconcurrentqueue.h, lightweightsemaphore.h,
                    readerwriterqueue.h]
types:
  - names: [tf::Executor]
    kind: pool
    queue: unbounded
    destructor: drains
    threads: 0
    needs-threads: true
    unnamed-workers: true
    methods:
      - {names: [async, silent_async, dependent_async, silent_dependent_async], role: submit}
      - {names: [run, run_n, run_until], role: submit, value: 0}
      - {names: [wait_for_all], role: join}
      - {names: [corun, corun_until], role: join, helps: true}
      - {names: [num_topologies], role: size}
  - names: [tf::Taskflow]
    kind: container
    methods:
      - {names: [emplace], role: push, value: 0}
      - {names: [for_each], role: push, value: 2}
      - {names: [for_each_index], role: push, value: 3}
  - names: [tf::Future]
    kind: future
    methods:
      - {names: [cancel], role: cancel}
  # Version 3's names, then those of 4 and 5.
  - names: [BS::thread_pool, BS::thread_pool_light]
    kind: pool
    queue: unbounded
    destructor: drains
    threads: 0
    unnamed-workers: true
    methods:
      - {names: [push_task, submit], role: submit, binds-arguments: true}
      - {names: [push_loop, parallelize_loop], role: submit}
      - {names: [wait_for_tasks], role: join}
      - {names: [wait_for_tasks_duration, wait_for_tasks_until], role: join, timeout: 0}
      - names: [detach_task, submit_task, detach_loop, submit_loop, detach_blocks, submit_blocks,
                detach_sequence, submit_sequence, detach_bulk, submit_bulk]
        role: submit
      - {names: [wait, reset], role: join}
      - {names: [wait_for, wait_until], role: join, timeout: 0}
      - {names: [get_tasks_queued, get_tasks_total], role: size}
      - {names: [purge], role: stop}
  # Not every version has a timed wait.
  - names: [BS::multi_future]
    kind: future
    methods:
      - {names: [get, wait], role: wait, no-timed-form: true}
      - {names: [wait_for, wait_until], role: poll, timeout: 0}
  # The constructor's capacity only preallocates; try_enqueue never allocates, so it is a limit.
  - names: [moodycamel::ConcurrentQueue, moodycamel::BlockingConcurrentQueue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [enqueue], role: push, value: item}
      - {names: [try_enqueue], role: push, value: item, refuses: true}
      - {names: [wait_dequeue, wait_dequeue_timed], role: pop, value: item, blocks: true}
      - {names: [wait_dequeue_bulk, wait_dequeue_bulk_timed], role: pop, value: itemFirst, blocks: true}
      - {names: [try_dequeue], role: pop, value: item}
      - {names: [size_approx], role: size}
  - names: [httplib::ThreadPool]
    kind: pool
    queue: unbounded
    threads: 0
    max-threads: max_n
    capacity: mqr
    needs-threads: true
    methods:
      - {names: [enqueue], role: submit, value: 0}
      - {names: [shutdown], role: join}
  - names: [httplib::Server]
    kind: pool
    queue: unbounded
    queue-from: new_task_queue
    methods:
      - {names: [Get, Post, Put, Patch, Delete, Options], role: callback, value: 1}
      - {names: [set_pre_routing_handler, set_post_routing_handler, set_error_handler], role: callback, value: 0}
      - {names: [listen, listen_after_bind], role: run-loop}
      - {names: [stop], role: stop}
functions:
  - {names: [BS::this_thread::set_os_thread_name], role: name-thread, value: 0}
  # A parallel region has a team of its own, limits its own backlog, and ends in a barrier.
  - {names: ['#pragma omp'], role: submit, synchronous: true}
  - {names: [omp_get_max_threads, omp_get_num_procs], role: core-count}
