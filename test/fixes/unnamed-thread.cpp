// RUN: %apply %s -std=c++11
#include "Inputs/support.h"
#include <memory>
#include <thread>
#include <vector>
// FIXED: #include <vector>
// FIXED-NEXT: #ifdef __linux__
// FIXED-NEXT: #include <pthread.h>
// FIXED-NEXT: #endif
// FIXED-NEXT: #include <poolguard/thread_name.hpp>
// FIXED-NOT: #include

// A parent names its thread a moment after the start, so the thread looks only once told to.
static void expectName(const Gate *Named, const char *Name) {
  Named->pass();
  assert(threadName() == Name);
}

static void fromInside() {
  std::thread Flusher([] { assert(threadName() == "Flusher"); }); // safe: unnamed-thread
  // FIXED: std::thread Flusher([] {
  // FIXED-NEXT: #ifdef __linux__
  // FIXED-NEXT: pthread_setname_np(pthread_self(), "Flusher");
  // FIXED-NEXT: #endif
  // FIXED-NEXT: assert(threadName() == "Flusher");
  // FIXED-NEXT: });
  Flusher.join();
  // clang-format off
  std::thread a_name_of_more_than_fifteen_bytes /* { */ ( // safe: unnamed-thread
      [ ] ( ) /* } */
      { // starts here
        assert(threadName() == "a_name_of_more");
      } );
  // clang-format on
  a_name_of_more_than_fifteen_bytes.join();
  std::thread größenänderüüng([] { assert(threadName() == "größenänder"); }); // safe: unnamed-thread
  größenänderüüng.join();
  std::thread Long([] { // safe: unnamed-thread
    pthread_setname_np(pthread_self(), "a-name-that-is-too-long");
    assert(threadName() == "a-name-that-is");
  });
  Long.join();
}

class Compactor {
public:
  Compactor() : thread_(&Compactor::run, this) {} // safe: unnamed-thread
  ~Compactor() { thread_.join(); }

private:
  void run() { assert(threadName() == "Compactor"); }
  std::thread thread_;
};

// The entry is also called directly, which must not rename the caller.
struct Indexer {
  explicit Indexer(const Gate *Named) : m_first(expectName, Named, "first") { // safe: unnamed-thread
    m_heap.reset(new std::thread(expectName, Named, "heap")); // safe: unnamed-thread
    for (int I = 0; I < 2; ++I)
      Shards.emplace_back(expectName, Named, "Shards"); // safe: unnamed-thread
    // FIXED: for (int I = 0; I < 2; ++I) {
    // FIXED: pthread_setname_np(Shards.back().native_handle(), "Shards");
    if (Named)
      Slots[1] = std::thread(expectName, Named, "Slots"); // safe: unnamed-thread
    else
      abort();
  }
  ~Indexer() {
    m_first.join();
    m_heap->join();
    Slots[1].join();
    for (std::thread &Shard : Shards)
      Shard.join();
  }
  std::thread m_first, Slots[2];
  std::unique_ptr<std::thread> m_heap;
  std::vector<std::thread> Shards;
};

static void throughHandles() {
  Gate Named;
  Indexer Running(&Named);
  Named.open();
  expectName(&Named, threadName().c_str());
}

template <class F> static std::thread spawn(F Function) {
  return std::thread(Function); // safe: unnamed-thread
  // FIXED: return std::thread(poolguard::named("spawn", Function));
}

static void *sweep(void *) {
  assert(threadName() == "Sweeper");
  return nullptr;
}

#define START(Function) std::thread(Function)

int main() {
  const std::string Own = threadName();
  fromInside();
  Compactor();
  throughHandles();
  spawn([] { assert(threadName() == "spawn"); }).join();
  pthread_t Sweeper;
  pthread_create(&Sweeper, nullptr, sweep, nullptr); // safe: unnamed-thread
  pthread_join(Sweeper, nullptr);
  START([] {}).join(); // unfixed: unnamed-thread
  assert(threadName() == Own);
}
