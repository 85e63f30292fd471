// RUN: %expect blocking-on-event-loop,io-without-deadline,thread-local-context,unbounded-queue,unbounded-threads %s
#include "../checks/Inputs/pools.h"
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/server_callback.h>
#include <unistd.h>
// Declared as the generator declares a stub.
struct StubInterface {
  virtual grpc::Status lookUp(grpc::ClientContext *Context) = 0;
};
struct Client final : StubInterface {
  grpc::Status lookUp(grpc::ClientContext *Context) override;
};
void calls(Crew &Pool, Client &Stub, grpc::ServerContext &Incoming) {
  Pool.post([&] {
    grpc::ClientContext Context;
    Stub.lookUp(&Context); // expect: 'lookUp' has no timeout
  });
  Pool.post([&] {
    grpc::ClientContext Context;
    Context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
    Stub.lookUp(&Context);
  });
  Pool.post([&] { Stub.lookUp(grpc::ClientContext::FromServerContext(Incoming).get()); });
}

struct Service : grpc::Service {
  virtual grpc::Status getOrder(grpc::ServerContext *, const int *Id, int *Order) = 0;
  virtual grpc::Status getStock(grpc::ServerContext *, const int *Id, int *Stock) = 0;
  virtual grpc::Status getUser(grpc::ServerContext *, const int *Id, int *User) = 0;
};
thread_local int CurrentUser;
class OrderService final : public Service {
  grpc::Status getOrder(grpc::ServerContext *, const int *Id, int *) override {
    CurrentUser = *Id; // expect: does not restore it
    Audit.post([Order = *Id] {});
    std::thread([Order = *Id] {}).detach(); // expect: a thread is started for each
    grpc::ClientContext Context;
    return Stub->lookUp(&Context); // expect: 'lookUp' has no timeout
  }
  grpc::Status getStock(grpc::ServerContext *Incoming, const int *, int *) override {
    grpc::ClientContext Context;
    Context.set_deadline(Incoming->deadline());
    return Stub->lookUp(&Context);
  }
  grpc::Status getUser(grpc::ServerContext *, const int *, int *User) override {
    *User = CurrentUser;
    return grpc::Status::OK;
  }
  Client *Stub;
  Crew Audit{1}; // expect: unbounded queue
};

struct AsyncStubInterface {
  virtual void lookUp(grpc::ClientContext *, const int *, int *, std::function<void(grpc::Status)>) = 0;
};
struct CallbackService : grpc::Service {
  virtual grpc::ServerUnaryReactor *getOrder(grpc::CallbackServerContext *, const int *, int *) = 0;
};
struct CallbackOrderService final : CallbackService {
  grpc::ServerUnaryReactor *getOrder(grpc::CallbackServerContext *Incoming, const int *Id, int *Order) override {
    Stub->lookUp(&Context); // expect: 'lookUp' blocks on an event loop
    AsyncStub->lookUp(&Context, Id, Order, [](grpc::Status) {
      fsync(3); // expect: 'fsync' blocks on an event loop
    });
    return Incoming->DefaultReactor();
  }
  grpc::ClientContext Context;
  Client *Stub;
  AsyncStubInterface *AsyncStub;
};
struct Stream : grpc::ServerWriteReactor<int> {
  void OnWriteDone(bool) override {
    sleep(1); // expect: 'sleep' blocks on an event loop
  }
  void OnDone() override { delete this; }
  void pause() { sleep(1); }
};
