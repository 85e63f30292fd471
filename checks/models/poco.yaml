# Poco.
version: 1
namespaces: [Poco]
signature-headers: [Poco/Foundation.h]
types:
  # It has no queue: a start with every thread busy throws.
  - names: [Poco::ThreadPool]
    kind: pool
    destructor: drains
    threads: minCapacity
    max-threads: maxCapacity
    methods:
      - {names: [start], role: submit, value: 0}
      - {names: [startWithPriority], role: submit, value: 1}
      - {names: [defaultPool], role: global-pool, global: Poco's default pool}
      - {names: [joinAll], role: join}
      - {names: [stopAll], role: stop}
  - names: [Poco::ActiveThreadPool]
    kind: pool
    queue: unbounded
    methods:
      - {names: [start], role: submit, value: 0}
      - {names: [defaultPool], role: global-pool, global: Poco's default active pool}
      - {names: [joinAll], role: join}
  - names: [Poco::TaskManager]
    methods:
      - {names: [constructor], role: adapter, executor: 0, when: [{argument: 0, names: [ThreadPool]}]}
      - {names: [start], role: submit, value: 0}
      - {names: [joinAll], role: join}
      - {names: [cancelAll], role: cancel}
  - names: [Poco::NoThreadAvailableException]
    kind: queue-full
  - names: [Poco::Task]
    kind: runnable
    entry: runTask
  - names: [Poco::Runnable]
    kind: runnable
    entry: run
  - names: [Poco::RunnableAdapter]
    kind: runnable
    methods:
      - {names: [constructor], role: bind, value: 1}
  # Whether the OS sees a thread's name depends on Poco's version, not on the caller.
  - names: [Poco::Thread]
    kind: thread
    methods:
      - {names: [start, startFunc], role: thread, value: 0, named: true}
      - {names: [join, tryJoin], role: join, timeout: 0}
      - {names: [sleep], role: sleep}
      - {names: [yield], role: yield}
  - names: [Poco::ActiveResult]
    kind: future
    methods:
      - {names: [wait], role: wait, timeout: 0}
      - {names: [tryWait], role: poll, timeout: 0}
      - {names: [available], role: poll}
  - names: [Poco::NotificationQueue, Poco::PriorityNotificationQueue]
    kind: queue
    queue: unbounded
    methods:
      - {names: [enqueueNotification, enqueueUrgentNotification], role: push, value: 0}
      - {names: [waitDequeueNotification], role: pop, blocks: true}
      - {names: [dequeueNotification], role: pop}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
  - names: [Poco::Event]
    methods:
      - {names: [wait, tryWait], role: await, blocks: true, timeout: 0}
  - names: [Poco::Semaphore]
    methods:
      - {names: [wait], role: acquire, blocks: true, timeout: 0}
      - {names: [tryWait], role: acquire, refuses: true}
      - {names: [set], role: release}
  - names: [Poco::Timestamp, Poco::Clock, Poco::Stopwatch]
    methods:
      - {names: [elapsed, elapsedSeconds, isElapsed], role: clock}
  - names: [Poco::FileInputStream, Poco::FileOutputStream, Poco::FileStream]
    methods:
      - {names: [constructor, open], role: io, disk: true, when: [{argument: 0}], unless: [{argument: 1, bits: 1}]}
  - names: [Poco::Net::StreamSocket]
    methods:
      - {names: [connect, sendBytes, receiveBytes], role: io}
  # Its default timeouts are finite.
  - names: [Poco::Net::HTTPClientSession]
    methods:
      - {names: [sendRequest, receiveResponse], role: io}
  - names: [Poco::Net::HTTPRequestHandler]
    methods:
      - {names: [handleRequest], role: entry-point}
  - names: [Poco::Net::TCPServerConnection]
    methods:
      - {names: [run], role: entry-point}
