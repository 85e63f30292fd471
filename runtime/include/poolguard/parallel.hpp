// A parallel loop over any number of items, through a pool of any size.
//
//   poolguard::parallel_for_each(pool, paths, [](const auto &path) { scan(path); });
#pragma once

#include <poolguard/thread_pool.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <iterator>
#include <mutex>
#include <type_traits>
#include <utility>

namespace poolguard {
namespace detail {

/// Hands out the items of a range in chunks, to several threads at once.
class parallel_loop {
public:
  /// Runs up to `max_count` items; fewer near the end, so that `worker_count` threads finish
  /// together. Returns the size of the chunk, or 0 if no item was left.
  virtual std::size_t run_chunk(std::size_t max_count, std::size_t worker_count) = 0;

  /// Every item has been handed out.
  std::atomic<bool> is_exhausted{false};
  /// No further item may start.
  std::atomic<bool> is_stopped{false};

protected:
  ~parallel_loop() = default;
};

void run_parallel_loop(thread_pool &pool, parallel_loop &loop);

// Only for decltype. They are in order of preference: a C++20 iterator may have either tag, or
// none.
template <class Iterator> typename Iterator::iterator_concept get_iterator_tag(int);
template <class Iterator>
typename std::iterator_traits<Iterator>::iterator_category get_iterator_tag(long);
template <class Iterator> std::input_iterator_tag get_iterator_tag(...);

template <class Iterator, class Tag>
inline constexpr bool has_iterator_tag =
    std::is_base_of_v<Tag, decltype(get_iterator_tag<Iterator>(0))>;

template <class Iterator, class Sentinel, class = void> inline constexpr bool is_sized = false;
template <class Iterator, class Sentinel>
inline constexpr bool
    is_sized<Iterator, Sentinel,
             std::void_t<decltype(std::declval<Sentinel &>() - std::declval<Iterator &>())>> =
        has_iterator_tag<Iterator, std::random_access_iterator_tag>;

template <class Iterator, class Sentinel, class F> class range_loop final : public parallel_loop {
public:
  range_loop(Iterator begin, Sentinel end, F &function)
      : next_(std::move(begin)), end_(std::move(end)), function_(function) {
    is_exhausted = next_ == end_;
  }

  std::size_t run_chunk(std::size_t max_count, std::size_t worker_count) override {
    std::unique_lock lock(mutex_);
    if (is_exhausted || is_stopped)
      return 0;
    if constexpr (has_iterator_tag<Iterator, std::forward_iterator_tag>) {
      Iterator position = next_;
      const std::size_t item_count = skip_chunk(max_count, worker_count);
      is_exhausted = next_ == end_;
      lock.unlock();
      for (std::size_t index = 0; index < item_count && !is_stopped.load(std::memory_order_relaxed);
           ++index, void(++position))
        static_cast<void>(std::invoke(function_, *position));
      return item_count;
    } else {
      // Advancing a single-pass iterator may block, and invalidates its item.
      if (std::exchange(has_read_item_, true))
        ++next_;
      is_exhausted = next_ == end_;
      if (is_exhausted)
        return 0;
      auto item = *next_;
      lock.unlock();
      if constexpr (std::is_lvalue_reference_v<decltype(*next_)>)
        static_cast<void>(std::invoke(function_, item));
      else
        static_cast<void>(std::invoke(function_, std::move(item)));
      return 1;
    }
  }

private:
  std::size_t skip_chunk(std::size_t max_count, std::size_t worker_count) {
    std::size_t item_count = 0;
    if constexpr (is_sized<Iterator, Sentinel>) {
      const auto remaining_count = end_ - next_;
      item_count = std::clamp<std::size_t>(
          static_cast<std::size_t>(remaining_count) / (4 * worker_count), 1, max_count);
      next_ += static_cast<decltype(remaining_count)>(item_count);
    } else {
      constexpr std::size_t max_unsized_count = 32;
      for (; item_count < std::min(max_count, max_unsized_count) && !(next_ == end_); ++next_)
        ++item_count;
    }
    return item_count;
  }

  std::mutex mutex_; // guards next_ and has_read_item_
  Iterator next_;
  bool has_read_item_ = false;
  Sentinel end_;
  F &function_;
};

} // namespace detail

/// Calls `function` for each item of `range` on the workers of `pool`, and waits. It needs one
/// queue slot, and waits for that instead of being rejected; on a worker of `pool` it needs none.
///
/// After an exception no further item starts, and the first exception is rethrown once the
/// running items have ended. If the calling task or the pool is stopped before the last item, it
/// throws timeout_error or cancelled_error.
template <class Range, class F>
void parallel_for_each(thread_pool &pool, Range &&range, F &&function) {
  using std::begin, std::end;
  detail::range_loop<decltype(begin(range)), decltype(end(range)), std::remove_reference_t<F>> loop(
      begin(range), end(range), function);
  detail::run_parallel_loop(pool, loop);
}

} // namespace poolguard
