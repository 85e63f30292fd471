// A forked child has one thread, and inherits every lock in whatever state it had. So the runtime
// never locks what a parent created: it leaks that state and creates its own.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace poolguard::detail {

/// Identifies the process that constructed it.
class process_tag {
public:
  process_tag() noexcept;

  /// Whether this process is a forked descendant of that process.
  [[nodiscard]] bool is_inherited() const noexcept {
    return generation_ != current_generation.load(std::memory_order_relaxed);
  }

private:
  static inline std::atomic<std::uint32_t> current_generation{0};

  std::uint32_t generation_;
};

/// Returns this process's instance of T. It is never destroyed, since a pool may outlive any
/// static object. Unlike a local static, it has no initialisation guard for a child to inherit.
template <class T> T &get_process_singleton() {
  struct tagged_instance {
    process_tag owner;
    T value;
  };
  static std::atomic<tagged_instance *> current{nullptr};

  tagged_instance *instance = current.load(std::memory_order_acquire);
  if (!instance || instance->owner.is_inherited()) [[unlikely]] {
    auto created = std::make_unique<tagged_instance>();
    if (current.compare_exchange_strong(instance, created.get()))
      instance = created.release();
  }
  return instance->value;
}

} // namespace poolguard::detail
