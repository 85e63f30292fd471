#pragma once

#include <poolguard/detail/adapter.hpp>

#include <folly/CancellationToken.h>
#include <folly/DefaultKeepAliveExecutor.h>
#include <folly/io/async/Request.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace poolguard {

/// Replaces folly::CPUThreadPoolExecutor. As there, workers start on demand, tasks get the
/// submitter's RequestContext, and the destructor waits for keep-alive tokens and then drops what
/// is still queued.
class folly_executor : public folly::DefaultKeepAliveExecutor, public detail::adapter {
public:
  explicit folly_executor(pool_options options) : adapter(std::move(options), make_traits()) {}
  ~folly_executor() override { stop(); }

  void add(folly::Func function) override {
    post_unless_shut_down(task(
        [body = std::move(function), context = folly::RequestContext::saveContext()]() mutable {
          const folly::RequestContextScopeGuard scope(std::move(context));
          std::exchange(body, nullptr)();
        }));
  }

  // NOLINTBEGIN(readability-identifier-naming): folly's names
  /// There is one priority.
  void addWithPriority(folly::Func function, std::int8_t) override { add(std::move(function)); }

  [[nodiscard]] const std::string &getName() const noexcept { return pool().name(); }
  [[nodiscard]] std::size_t numThreads() const { return pool().metrics().max_threads; }
  [[nodiscard]] std::size_t numActiveThreads() const { return pool().metrics().size; }
  [[nodiscard]] std::size_t getPendingTaskCount() const { return pool().metrics().queued; }
  [[nodiscard]] std::size_t getTaskQueueSize() const { return getPendingTaskCount(); }
  void setNumThreads(std::size_t threads) { pool().resize(threads, threads); }
  // NOLINTEND(readability-identifier-naming)

  void join() {
    wait_for_tokens();
    pool().drain();
  }

  void stop() {
    wait_for_tokens();
    stop_and_retain_tasks();
    join_other_workers();
  }

private:
  static detail::pool_traits make_traits() {
    detail::pool_traits traits;
    traits.starts_workers_on_demand = true;
    return traits;
  }

  void wait_for_tokens() {
    std::call_once(tokens_joined_, [this] { joinKeepAlive(); });
  }

  std::once_flag tokens_joined_;
};

#ifdef POOLGUARD_HAS_COROUTINES
namespace detail {

template <class T> class cancellable_awaiter : public future_awaiter<future<T>, future_access> {
  using base = future_awaiter<future<T>, future_access>;

public:
  cancellable_awaiter(folly::CancellationToken token, future<T> awaited) noexcept
      : base(std::move(awaited)), token_(std::move(token)) {}

  bool await_suspend(std::coroutine_handle<> coroutine) {
    if (token_.canBeCancelled())
      on_cancellation_ = std::make_unique<folly::CancellationCallback>(
          token_, [state = this->get_state().add_reference()] { state->cancel(); });
    return base::await_suspend(coroutine);
  }
  decltype(auto) await_resume() {
    on_cancellation_.reset();
    if (this->get_state().was_cancelled_on_request() && token_.isCancellationRequested())
      throw folly::OperationCancelled();
    return base::await_resume();
  }

private:
  folly::CancellationToken token_;
  std::unique_ptr<folly::CancellationCallback> on_cancellation_;
};

} // namespace detail

// NOLINTBEGIN(readability-identifier-naming): folly finds this name by argument-dependent lookup
/// Makes the cancellation of a folly::coro::Task cancel the task that it awaits.
template <class T>
auto co_withCancellation(const folly::CancellationToken &token, future<T> &&awaited) {
  return detail::cancellable_awaiter<T>(token, std::move(awaited));
}
template <class T>
auto co_withCancellation(const folly::CancellationToken &token, future<T> &awaited) {
  return detail::cancellable_awaiter<T>(token, std::move(awaited));
}
// NOLINTEND(readability-identifier-naming)
#endif

} // namespace poolguard
