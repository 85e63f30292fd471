# folly.
version: 1
namespaces: [folly]
signature-headers: [folly/Executor.h]
aliases: [{from: folly::coro::folly_cpo__, to: folly::coro}]
types:
  - names: [folly::CPUThreadPoolExecutor]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: 0
    needs-threads: true
    capacity: maxQueueSize
    queue-from: taskQueue
    methods:
      - {names: [join], role: join}
      - {names: [stop], role: stop}
      - {names: [setNumThreads], role: set-threads, value: 0}
      - {names: [getPendingTaskCount, getTaskQueueSize], role: size}
      # These queues are unbounded, like the default one.
      - names: [makeDefaultQueue, makeDefaultPriorityQueue, makeLifoSemQueue, makeLifoSemPriorityQueue,
                makeThrottledLifoSemQueue, makeThrottledLifoSemPriorityQueue]
        role: forward
  - names: [folly::IOThreadPoolExecutor]
    kind: pool
    queue: unbounded
    destructor: drains
    threads: 0
    on-event-loop: true
    methods:
      - {names: [join], role: join}
      - {names: [getPendingTaskCount], role: size}
  - names: [folly::EventBase, folly::ScopedEventBaseThread]
    kind: event-loop
    on-event-loop: true
    methods:
      - {names: [runInEventBaseThread, runInEventBaseThreadAlwaysEnqueue, runInLoop, runAfterDelay],
         role: submit, value: 0}
      - {names: [runImmediatelyOrRunInEventBaseThread], role: submit, value: 0, may-run-inline: true}
      - {names: [runInEventBaseThreadAndWait], role: submit, value: 0, synchronous: true}
      - {names: [runImmediatelyOrRunInEventBaseThreadAndWait], role: submit, value: 0, synchronous: true,
         may-run-inline: true}
      - {names: [getEventBase], role: forward}
      - {names: [loop, loopForever, loopOnce], role: run-loop}
      - {names: [terminateLoopSoon], role: stop}
  - names: [folly::AsyncTimeout, folly::HHWheelTimerBase::Callback, folly::EventHandler,
            folly::EventBase::LoopCallback, folly::AsyncReader::ReadCallback,
            folly::AsyncServerSocket::AcceptCallback]
    methods:
      - names: [timeoutExpired, handlerReady, runLoopCallback, readDataAvailable, readBufferAvailable,
                connectionAccepted]
        role: entry-point
        on-event-loop: true
  - names: [folly::ThreadedExecutor]
    methods:
      - {names: [add], role: thread, value: 0, named: true, detached: true}
  - names: [folly::coro::Task, folly::coro::TaskWithExecutor]
    kind: coroutine
    methods:
      - {names: [scheduleOn], role: submit, subject: 0, value: this, coroutine: true}
      - {names: [start], role: forward}
  - names: [folly::Executor]
    kind: executor
    methods:
      - {names: [add, addWithPriority, addFuture], role: submit, value: 0}
  - names: [folly::QueueFullException]
    kind: queue-full
  - names: [folly::Future, folly::SemiFuture]
    kind: future
    methods:
      - {names: [get, getTry], role: wait, timeout: 0}
      - {names: [wait], role: poll, timeout: 0, success: -1, failure: -1, when: [{argument: 0}]}
      - {names: [wait], role: wait}
      - {names: [getVia, getTryVia, waitVia], role: wait, timeout: 1, helps: true}
      - {names: [isReady, poll], role: poll}
      - {names: [within, onTimeout], role: settled}
      - {names: [via], role: continuation, executor: 0}
      - {names: [semi, toUnsafeFuture], role: forward}
      - {names: [then, thenValue, thenTry, thenError, ensure, deferValue, defer], role: continuation}
      - {names: [cancel, raise], role: cancel}
  - names: [folly::Promise]
    methods:
      - {names: [getFuture, getSemiFuture], role: get-future}
      - {names: [setValue, setException], role: fulfil}
  - names: [folly::MPMCQueue]
    kind: queue
    queue: bounded
    capacity: 0
    methods:
      - {names: [blockingWrite], role: push, value: 0, blocks: true, emplaces: true}
      - {names: [write, writeIfNotFull], role: push, value: 0, refuses: true, emplaces: true}
      - {names: [tryWriteUntil], role: push, value: 1, refuses: true, timeout: 0}
      - {names: [blockingRead], role: pop, value: 0, blocks: true}
      - {names: [read], role: pop, value: 0}
      - {names: [size, sizeGuess], role: size}
  - names: [folly::UnboundedQueue, folly::UnboundedBlockingQueue, folly::PriorityUnboundedBlockingQueue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [enqueue, add], role: push, value: 0}
      - {names: [dequeue, take, try_dequeue_for], role: pop, value: 0, blocks: true}
      - {names: [try_dequeue], role: pop, value: 0}
      - {names: [size], role: size}
  - names: [folly::Baton]
    methods:
      - {names: [wait], role: await, blocks: true}
functions:
  - {names: [folly::via], role: submit, subject: 0, value: 1, executor: 0, when: [{argument: 1}]}
  - {names: [folly::via], role: continuation, executor: 0}
  - {names: [folly::async], role: submit, global: folly's global CPU executor}
  - {names: [folly::coro::co_withExecutor], role: submit, subject: 0, value: 1, coroutine: true}
  - {names: [folly::coro::co_current_executor], role: current-executor}
  # A task that has no executor runs on the thread that waits for it.
  - {names: [folly::coro::blockingWait, folly::coro::blocking_wait], role: wait,
     when: [{argument: 0, names: [Future, SemiFuture]}]}
  - {names: [folly::coro::blockingWait, folly::coro::blocking_wait], role: wait, no-timed-form: true}
  - {names: [folly::getKeepAliveToken], role: forward}
  - names: [folly::getGlobalCPUExecutor, folly::getGlobalCPUExecutorWeakRef,
            folly::getUnsafeMutableGlobalCPUExecutor]
    role: global-pool
    global: folly's global CPU executor
  - {names: [folly::getGlobalIOExecutor], role: global-pool, global: folly's global event loops,
     on-event-loop: true}
  - {names: [folly::makeFuture, folly::makeSemiFuture], role: settled}
  - {names: [folly::setThreadName], role: name-thread, subject: 0, value: 1, truncates: true, when: [{argument: 1}]}
  - {names: [folly::setThreadName], role: name-thread, value: 0, truncates: true}
  - {names: [folly::readFile, folly::writeFile, folly::readFull, folly::writeFull], role: io, disk: true}
