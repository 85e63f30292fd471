#include <poolguard/detail/async_operations.hpp>

#include <thread>
#include <utility>

namespace poolguard::detail {

bool async_operations::add(operation &added) {
  const std::lock_guard lock(mutex_);
  if (is_shut_down_)
    return false;
  added.is_listed_ = true;
  added.next_ = std::exchange(first_, &added);
  if (added.next_)
    added.next_->previous_ = &added;
  return true;
}

void async_operations::remove_locked(operation &removed) noexcept {
  removed.is_listed_ = false;
  (removed.previous_ ? removed.previous_->next_ : first_) = removed.next_;
  if (removed.next_)
    removed.next_->previous_ = removed.previous_;
}

bool async_operations::begin_completion(operation &finished) {
  const std::lock_guard lock(mutex_);
  if (!finished.is_listed_)
    return false;
  remove_locked(finished);
  ++completing_count_;
  return true;
}

void async_operations::shut_down() {
  std::unique_lock lock(mutex_);
  is_shut_down_ = true;
  while (operation *const abandoned = first_) {
    task cancel_operation = abandoned->abandon();
    remove_locked(*abandoned);
    lock.unlock();
    cancel_operation();
    lock.lock();
  }
  lock.unlock();
  while (completing_count_ != 0)
    std::this_thread::yield();
}

} // namespace poolguard::detail
