// Callers give up, but their tasks stay blocked in a read from a peer that has gone quiet.
#include "support.hpp"

#include <poolguard/thread_pool.hpp>

#include <atomic>
#include <system_error>

#include <sys/socket.h>
#include <unistd.h>

namespace {

using namespace example;

constexpr int workers = 4;
std::atomic<int> blocked_readers, expired_reads;

/// A connection whose peer never answers.
class connection {
public:
  explicit connection(std::chrono::seconds read_timeout) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends_) != 0)
      throw std::system_error(errno, std::generic_category(), "socketpair");
    const timeval limit{.tv_sec = read_timeout.count(), .tv_usec = 0};
    setsockopt(ends_[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  }
  connection(const connection &) = delete;
  ~connection() {
    close(ends_[0]);
    close(ends_[1]);
  }

  bool receive() const {
    char byte = 0;
    ++blocked_readers;
    const ssize_t received = read(ends_[0], &byte, 1);
    --blocked_readers;
    expired_reads += received < 0 ? 1 : 0;
    return received == 1;
  }
  void abort() const { shutdown(ends_[0], SHUT_RDWR); }

private:
  int ends_[2] = {};
};

struct report {
  long zombies, next_latency;
};

template <class Pool> report aftermath(Pool &pool) {
  std::this_thread::sleep_for(20ms);
  const long zombies = blocked_readers;
  const auto start = clock::now();
  pool.submit([] {}).get();
  return {zombies, milliseconds_since(start)};
}

report before() {
  naive_pool pool(workers);
  serve(workers, 0ms,
        [&] { pool.submit([] { return connection(1s).receive(); }).wait_for(300ms); });
  return aftermath(pool);
}

report after() {
  poolguard::thread_pool pool(
      {.name = "quotes", .threads = workers, .capacity = 10, .on_alert = nullptr});
  const auto fetch = [] {
    const connection peer(60s);
    const poolguard::this_task::stop_callback unblock([&peer] { peer.abort(); });
    return peer.receive();
  };
  serve(workers, 0ms, [&] { pool.submit(fetch).get_for(300ms, false); });
  return aftermath(pool);
}

} // namespace

int main() {
  const report old = before();
  expired_reads = 0;
  const report now = after();
  heading("The zombies");
  row("workers still reading after their callers left", old.zombies, now.zombies);
  row("wait of the next request, ms", old.next_latency, now.next_latency);
  return promise("each read ends when its caller leaves, not at its own timeout",
                 expired_reads == 0);
}
