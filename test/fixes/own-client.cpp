// A project's model may name a limit as a built-in one does, and set it in another way.
// RUN: echo '{version: 1, functions: [{names: [dial], role: open}, {names: [ask], role: io, limits: [read]}]}' > %t.yaml
// RUN: %apply --option=poolguard.Models=%t.yaml --option=poolguard-io-without-deadline.TimeoutMs=50 %s
#include "Inputs/support.h"
#include <poolguard/thread_pool.hpp>

struct Line {};
Line *dial() { return nullptr; }
int ask(Line *) { return 7; }

int main() {
  poolguard::thread_pool Pool({"client", 1, 4});
  auto Answer = Pool.submit([] {
    Line *Peer = dial();
    return ask(Peer); // unfixed: io-without-deadline
  });
  assert(Answer.get_for(std::chrono::seconds(60)) == 7);
}
