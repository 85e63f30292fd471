#pragma once

#include <poolguard/detail/pool_allocated.hpp>

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace poolguard {
namespace detail {
class task_state;
struct task_access;
} // namespace detail

/// A move-only piece of work that runs at most once.
///
/// Reject handlers and thread_pool::stop_now() hand these out. Call one, post it to another pool
/// or drop it: its future, if it has one, gets the result or an error either way.
class task {
public:
  /// Callables up to this size are stored without allocating, if moving them cannot throw.
  static constexpr std::size_t inline_size = 48;

  task() noexcept = default;

  template <class F, class Stored = std::decay_t<F>,
            std::enable_if_t<std::conjunction_v<std::negation<std::is_same<Stored, task>>,
                                                std::is_invocable<Stored &>>,
                             int> = 0>
  explicit task(F &&function) {
    if constexpr (sizeof(Stored) <= inline_size && alignof(Stored) <= alignof(void *) &&
                  std::is_nothrow_move_constructible_v<Stored>)
      emplace<Stored>(std::forward<F>(function));
    else
      emplace<boxed<Stored>>(std::in_place, std::forward<F>(function));
  }

  task(task &&other) noexcept { move_from(other); }

  task &operator=(task &&other) noexcept {
    if (this != &other) {
      reset();
      move_from(other);
    }
    return *this;
  }

  ~task() { reset(); }

  explicit operator bool() const noexcept { return operations_ != nullptr; }

  /// Runs the work on this thread and frees its captures. Throws std::bad_function_call if empty.
  void operator()() {
    if (!operations_)
      throw std::bad_function_call();
    std::exchange(operations_, nullptr)->run_and_destroy(storage_);
  }

private:
  friend struct detail::task_access;

  struct operations {
    void (*run_and_destroy)(void *);
    /// Null if copying the bytes suffices.
    void (*relocate)(void *from, void *to) noexcept;
    void (*destroy)(void *) noexcept;
  };

  template <class F> class boxed {
  public:
    template <class G>
    boxed(std::in_place_t, G &&function) : box_(std::make_unique<box>(std::forward<G>(function))) {}
    void operator()() { static_cast<void>(std::invoke(box_->function)); }

  private:
    struct box : detail::pool_allocated {
      explicit box(const F &source) : function(source) {}
      explicit box(F &&source) : function(std::move(source)) {}
      F function;
    };
    std::unique_ptr<box> box_;
  };

  template <class F> struct model {
    static F &at(void *storage) noexcept { return *std::launder(static_cast<F *>(storage)); }
    static void destroy(void *storage) noexcept { at(storage).~F(); }
    static void run_and_destroy(void *storage) {
      const auto deleter = [](void *own_storage) { destroy(own_storage); };
      const std::unique_ptr<void, decltype(deleter)> cleanup(storage, deleter);
      static_cast<void>(std::invoke(at(storage)));
    }
    static void relocate(void *from, void *to) noexcept {
      ::new (to) F(std::move(at(from)));
      destroy(from);
    }
    static constexpr operations table{
        run_and_destroy, std::is_trivially_copyable_v<F> ? nullptr : relocate, destroy};
  };

  template <class F, class... Args> void emplace(Args &&...args) {
    ::new (static_cast<void *>(storage_)) F(std::forward<Args>(args)...);
    operations_ = &model<F>::table;
  }

  [[gnu::always_inline]] void move_from(task &other) noexcept {
    operations_ = std::exchange(other.operations_, nullptr);
    if (operations_ && operations_->relocate)
      operations_->relocate(other.storage_, storage_);
    else if (operations_)
      copy_bytes(other);
  }

  void copy_bytes(const task &other) noexcept {
    // The callable may be smaller than the storage.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
    std::memcpy(storage_, other.storage_, inline_size);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
  }

  void reset() noexcept {
    if (operations_)
      std::exchange(operations_, nullptr)->destroy(storage_);
  }

  const operations *operations_ = nullptr;
  alignas(void *) unsigned char storage_[inline_size];
};

} // namespace poolguard
