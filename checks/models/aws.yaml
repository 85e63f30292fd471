# The AWS SDK for C++. Its clients' default timeouts are finite.
version: 1
namespaces: [Aws]
signature-headers: [aws/core/Aws.h]
types:
  - names: [Aws::Utils::Threading::DefaultExecutor]
    methods:
      - {names: [Submit], role: thread, value: 0, binds-arguments: true, named: true, detached: true}
  # OverflowPolicy::REJECT_IMMEDIATELY is 1.
  - names: [Aws::Utils::Threading::PooledThreadExecutor]
    kind: pool
    queue: unbounded
    bounded-when: [{argument: 1, values: [1]}]
    destructor: drops
    threads: 0
    needs-threads: true
    methods:
      - {names: [WaitUntilStopped], role: stop}
  - names: [Aws::Utils::Threading::Executor]
    kind: executor
    methods:
      - {names: [Submit], role: submit, value: 0, binds-arguments: true}
  - names: [Aws::S3::S3Client]
    methods:
      - names: [GetObject, PutObject, HeadObject, CopyObject, DeleteObject, DeleteObjects, ListObjects,
                ListObjectsV2, UploadPart, CreateMultipartUpload, CompleteMultipartUpload]
        role: io
functions:
  - {names: [Aws::MakeShared, Aws::MakeUnique], role: make, value: 0}
