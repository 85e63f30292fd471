# gRPC. Generated stubs and services are known by the signatures of their virtual methods.
version: 1
namespaces: [grpc]
signature-headers: [grpc/grpc.h, grpcpp/grpcpp.h]
types:
  - names: [grpc::ClientContext]
    methods:
      - {names: [constructor], role: open}
      - {names: [set_deadline], role: set-timeout, limits: [call]}
  - names: [grpc::ServerContext, grpc::CallbackServerContext]
  - names: [grpc::ClientReader, grpc::ClientWriter, grpc::ClientReaderWriter, grpc::CompletionQueue]
    methods:
      - {names: [Read, Write, Finish, Next], role: io}
  - names: [grpc::Server]
    methods:
      - {names: [Wait], role: run-loop}
      - {names: [Shutdown], role: stop}
  - names: [grpc::ServerUnaryReactor, grpc::ServerReadReactor, grpc::ServerWriteReactor,
            grpc::ServerBidiReactor, grpc::ClientUnaryReactor, grpc::ClientReadReactor,
            grpc::ClientWriteReactor, grpc::ClientBidiReactor]
    methods:
      - names: [OnDone, OnCancel, OnReadDone, OnWriteDone, OnWritesDoneDone, OnSendInitialMetadataDone,
                OnReadInitialMetadataDone]
        role: entry-point
        on-event-loop: true
functions:
  - names: [grpc::Status(grpc::ClientContext)]
    role: io
    subject: 0
    limits: [call]
    remedy: call set_deadline on the context first
  - {names: [void(grpc::ClientContext)], role: callback, one-shot: true, subject: 0, when: [{argument: 3}]}
  - {names: [grpc::Status(grpc::ServerContext)], role: entry-point}
  - {names: [auto(grpc::CallbackServerContext)], role: entry-point, on-event-loop: true}
