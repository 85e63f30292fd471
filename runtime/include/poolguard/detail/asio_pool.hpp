// The Asio adapter, written once for Boost's and the standalone version.
#pragma once

#include <poolguard/detail/adapter.hpp>
#include <poolguard/detail/completion_scope.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace poolguard::detail {

/// Asio's count of outstanding work: handlers, pending IO and work guards.
class outstanding_work {
public:
  /// Counts as one piece of work while it exists, unless it is empty.
  class token {
  public:
    token() noexcept = default;
    explicit token(outstanding_work *work) noexcept : work_(work) {
      if (work_)
        work_->count_.fetch_add(1);
    }
    token(const token &other) noexcept : token(other.work_) {}
    token(token &&other) noexcept : work_(std::exchange(other.work_, nullptr)) {}
    token &operator=(token other) noexcept {
      std::swap(work_, other.work_);
      return *this;
    }
    ~token() {
      if (work_)
        work_->finish_one();
    }
    explicit operator bool() const noexcept { return work_ != nullptr; }

  private:
    outstanding_work *work_ = nullptr;
  };

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return abandoned_ || count_.load() == 0; });
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

private:
  void finish_one() noexcept {
    for (std::size_t count = count_.load(); count > 1;)
      if (count_.compare_exchange_weak(count, count - 1))
        return;
    // The last one goes under the lock, because the waiter may destroy this object at once.
    const std::lock_guard lock(mutex_);
    if (count_.fetch_sub(1) == 1)
      changed_.notify_all();
  }

  std::atomic<std::size_t> count_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
  bool abandoned_ = false;
};

/// The handler through which a strand runs is a private class, so it is known by this member.
template <class Handler, class = void> inline constexpr bool is_strand_invoker = false;
template <class Handler>
inline constexpr bool is_strand_invoker<Handler, std::void_t<typename Handler::on_invoker_exit>> =
    true;

/// `Asio` names the library's types; see adapters/asio.hpp.
template <class Asio>
class asio_pool : public Asio::execution_context, private outstanding_work, public adapter {
  using blocking = typename Asio::blocking;
  using work_tracking = typename Asio::outstanding_work;

public:
  class executor_type {
  public:
    [[nodiscard]] asio_pool &context() const noexcept { return *owner_; }
    [[nodiscard]] bool running_in_this_thread() const noexcept {
      return owner_->pool().running_in_this_thread();
    }

    template <class F> void execute(F &&function) const {
      using handler = std::decay_t<F>;
      if (!never_blocks_ && running_in_this_thread()) {
        owner_->invoke_inline(handler(std::forward<F>(function)));
        return;
      }
      // A rejected strand would stay locked, and a rejected IO completion has no caller to notify.
      // A type-erased handler may be either.
      const bool is_rejectable = never_blocks_ && !is_strand_invoker<handler> &&
                                 !std::is_same_v<handler, typename Asio::erased_handler>;
      owner_->post_unless_shut_down(
          task(counted_handler<handler>{token(owner_), std::forward<F>(function)}),
          owner_->select_admission(is_rejectable));
    }

    [[nodiscard]] asio_pool &query(typename Asio::context) const noexcept { return *owner_; }
    [[nodiscard]] blocking query(blocking) const noexcept {
      return never_blocks_ ? blocking(blocking::never) : blocking(blocking::possibly);
    }
    [[nodiscard]] work_tracking query(work_tracking) const noexcept {
      return work_ ? work_tracking(work_tracking::tracked)
                   : work_tracking(work_tracking::untracked);
    }

    [[nodiscard]] executor_type require(typename blocking::never_t) const noexcept {
      return {owner_, true, work_};
    }
    [[nodiscard]] executor_type require(typename blocking::possibly_t) const noexcept {
      return {owner_, false, work_};
    }
    [[nodiscard]] executor_type require(typename work_tracking::tracked_t) const noexcept {
      return {owner_, never_blocks_, token(owner_)};
    }
    [[nodiscard]] executor_type require(typename work_tracking::untracked_t) const noexcept {
      return {owner_, never_blocks_, token()};
    }

    friend bool operator==(const executor_type &a, const executor_type &b) noexcept {
      return a.owner_ == b.owner_ && a.never_blocks_ == b.never_blocks_;
    }
    friend bool operator!=(const executor_type &a, const executor_type &b) noexcept {
      return !(a == b);
    }

  private:
    friend class asio_pool;
    executor_type(asio_pool *owner, bool never_blocks, token work) noexcept
        : owner_(owner), never_blocks_(never_blocks), work_(std::move(work)) {}

    asio_pool *owner_;
    bool never_blocks_;
    token work_;
  };

  explicit asio_pool(const pool_options &options)
      : adapter(check_policy(options), make_traits()), policy_(options.on_full.kind()) {}

  /// As in Asio, this drops queued handlers.
  ~asio_pool() {
    stop();
    join();
    drop_retained_tasks();
    // Pending IO handlers refer to this object, so they must go before its members do.
    this->shutdown();
    this->destroy();
  }

  [[nodiscard]] executor_type get_executor() noexcept { return {this, false, token()}; }
  [[nodiscard]] executor_type executor() noexcept { return get_executor(); }

  void stop() {
    stop_and_retain_tasks();
    abandon();
  }

  /// Waits until no handler, pending IO or work guard is left, or until stop().
  void join() {
    if (!pool().running_in_this_thread())
      outstanding_work::wait();
    else if (!pool().closed())
      return; // a handler cannot wait for all work, which includes itself
    join_other_workers();
  }
  void wait() { join(); }

private:
  static pool_options check_policy(pool_options options) {
    if (options.on_full.kind() == when_full::action::discard_oldest)
      throw std::invalid_argument(
          "poolguard: pool '" + options.name +
          "': 'on_full' cannot be discard_oldest, which would leave a strand locked");
    return options;
  }

  static pool_traits make_traits() {
    pool_traits traits;
    traits.terminates_on_exception = true;
    return traits;
  }

  /// A thread that runs an Asio event loop neither waits for capacity nor runs the handler.
  [[nodiscard]] admission select_admission(bool is_rejectable) const noexcept {
    if (completion_scope::is_active())
      return admission::required_non_blocking;
    const bool policy_blocks =
        policy_ == when_full::action::wait || policy_ == when_full::action::caller_runs;
    if (is_rejectable && !policy_blocks)
      return admission::by_policy;
    if (Asio::thread_context::top_of_thread_call_stack())
      return admission::required_non_blocking;
    return is_rejectable ? admission::by_policy : admission::required;
  }

  /// As in Asio, an exception does not propagate to the caller of dispatch().
  template <class Handler> void invoke_inline(Handler handler) {
    try {
      std::move(handler)();
    } catch (...) {
      report_current_exception();
    }
  }

  template <class Handler> struct counted_handler {
    token work;
    Handler handler;
    void operator()() { std::move(handler)(); }
  };

  const when_full::action policy_;
};

} // namespace poolguard::detail
