# Abseil's synchronization library.
version: 1
namespaces: [absl]
signature-headers: [absl/base/config.h]
types:
  - names: [absl::Mutex]
    methods:
      - {names: [Lock, ReaderLock, WriterLock, lock, lock_shared], role: lock}
      - {names: [Unlock, ReaderUnlock, WriterUnlock, unlock, unlock_shared], role: unlock}
      - {names: [Await, LockWhen, ReaderLockWhen, WriterLockWhen], role: idle, value: 0}
      - {names: [AwaitWithTimeout, AwaitWithDeadline, LockWhenWithTimeout, LockWhenWithDeadline],
         role: idle, value: 0, timeout: 1}
  - names: [absl::MutexLock, absl::ReaderMutexLock, absl::WriterMutexLock, absl::ReleasableMutexLock]
    kind: lock-guard
    methods:
      - {names: [constructor], role: idle, value: 1, when: [{argument: 1}]}
      - {names: [constructor], role: lock}
      - {names: [Release], role: unlock}
  - names: [absl::Condition]
    methods:
      - {names: [constructor], role: bind, value: 1}
  - names: [absl::CondVar]
    methods:
      - {names: [Wait], role: idle}
      - {names: [WaitWithTimeout, WaitWithDeadline], role: idle, timeout: 1}
  - names: [absl::Notification]
    methods:
      - {names: [WaitForNotification], role: await, blocks: true}
      - {names: [WaitForNotificationWithTimeout, WaitForNotificationWithDeadline], role: await,
         blocks: true, timeout: 0}
  - names: [absl::BlockingCounter, absl::Barrier]
    methods:
      - {names: [Wait, Block], role: await, blocks: true}
  - names: [absl::AnyInvocable]
    kind: holder
functions:
  - {names: [absl::SleepFor], role: sleep}
  - {names: [absl::Now], role: clock}
  - {names: [absl::ZeroDuration], role: forward}
  - {names: [absl::bind_front], role: bind}
