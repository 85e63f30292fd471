#pragma once

#include <poolguard/task.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>

namespace poolguard::detail {

/// The unfinished async_submit() operations of one execution context. A task may outlive that
/// context, and must then not post to it.
class async_operations {
public:
  class operation {
  protected:
    ~operation() = default;

  private:
    friend class async_operations;
    /// Moves the handler into a task that cancels the operation. Called under the list's mutex.
    virtual task abandon() = 0;

    operation *previous_ = nullptr, *next_ = nullptr;
    bool is_listed_ = false;
  };

  /// Returns false if the context has shut down.
  bool add(operation &added);
  /// Removes `finished`. Returns false if it was abandoned; otherwise shut_down() blocks until
  /// end_completion() is called.
  bool begin_completion(operation &finished);
  void end_completion() noexcept { --completing_count_; }
  /// Cancels every operation and destroys its handler.
  void shut_down();

private:
  void remove_locked(operation &removed) noexcept;

  std::atomic<std::size_t> completing_count_{0};
  std::mutex mutex_; // guards all below
  operation *first_ = nullptr;
  bool is_shut_down_ = false;
};

} // namespace poolguard::detail
