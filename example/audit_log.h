#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

/// Writes audit entries in the background, from a queue that has a limit.
class AuditLog {
public:
  using Write = std::function<void()>;

  AuditLog();
  ~AuditLog();

  /// False if the queue is full.
  bool try_submit(const Write &write);

private:
  void drain();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Write> writes_;
  bool closing_ = false;
  std::vector<std::thread> writers_;
};
