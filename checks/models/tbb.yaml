# oneTBB. Every arena and task group shares one set of workers.
version: 1
namespaces: [tbb, oneapi]
signature-headers: [tbb/task_group.h]
aliases: [{from: tbb::detail::d1, to: tbb}, {from: tbb::detail::d2, to: tbb}, {from: tbb::detail::d3, to: tbb}]
types:
  # Its destructor cancels the unfinished tasks, and throws.
  - names: [tbb::task_group]
    kind: pool
    queue: unbounded
    destructor: drops
    global: oneTBB's shared workers
    methods:
      - {names: [run], role: submit, value: 0}
      - {names: [run_and_wait], role: submit, value: 0, synchronous: true}
      - {names: [defer], role: wrap, value: 0}
      - {names: [wait], role: join, helps: true}
      - {names: [cancel], role: cancel}
  - names: [tbb::task_arena]
    kind: pool
    queue: unbounded
    global: oneTBB's shared workers
    methods:
      - {names: [enqueue], role: submit}
      - {names: [wait_for], role: join, helps: true, subject: 0}
      - {names: [execute], role: call}
  # A node's body runs only while the node exists, for the messages that it is sent.
  - names: [tbb::function_node, tbb::multifunction_node, tbb::continue_node, tbb::input_node]
    methods:
      - {names: [constructor], role: submit, synchronous: true, global: oneTBB's shared workers}
  - names: [tbb::graph]
    methods:
      - {names: [wait_for_all], role: join, helps: true}
  - names: [tbb::concurrent_queue, tbb::concurrent_priority_queue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [push], role: push, value: 0}
      - {names: [emplace], role: push, value: 0, emplaces: true}
      - {names: [try_pop], role: pop, value: 0}
      - {names: [unsafe_size, size], role: size}
      - {names: [empty], role: empty}
  - names: [tbb::concurrent_bounded_queue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [set_capacity], role: set-capacity, value: 0}
      - {names: [push], role: push, value: 0, blocks: true}
      - {names: [emplace], role: push, value: 0, blocks: true, emplaces: true}
      - {names: [try_push], role: push, value: 0, refuses: true}
      - {names: [try_emplace], role: push, value: 0, refuses: true, emplaces: true}
      - {names: [pop], role: pop, value: 0, blocks: true}
      - {names: [try_pop], role: pop, value: 0}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
functions:
  - names: [tbb::parallel_for, tbb::parallel_for_each, tbb::parallel_reduce, tbb::parallel_invoke,
            tbb::parallel_deterministic_reduce, tbb::parallel_scan, tbb::parallel_sort]
    role: submit
    synchronous: true
    global: oneTBB's shared workers
  - {names: [tbb::enqueue], role: submit, global: oneTBB's shared workers}
  - {names: [tbb::isolate], role: call}
