#include "audit_log.h"

namespace {
constexpr int writer_count = 2;
constexpr std::size_t most_waiting = 128;
} // namespace

AuditLog::AuditLog() {
  for (int i = 0; i < writer_count; ++i)
    writers_.emplace_back(&AuditLog::drain, this);
}

AuditLog::~AuditLog() {
  {
    std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread &writer : writers_)
    writer.join();
}

bool AuditLog::try_submit(const Write &write) {
  std::lock_guard lock(mutex_);
  if (writes_.size() >= most_waiting)
    return false;
  writes_.push_back(write);
  changed_.notify_one();
  return true;
}

void AuditLog::drain() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !writes_.empty(); });
    if (writes_.empty())
      return;
    Write write = std::move(writes_.front());
    writes_.pop_front();
    lock.unlock();
    write();
  }
}
