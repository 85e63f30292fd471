#pragma once

#include <poolguard/detail/adapter.hpp>

#include <QtCore/QException>
#include <QtCore/QFuture>
#include <QtCore/QFutureInterface>
#include <QtCore/QRunnable>
#include <QtCore/QThread>

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <system_error>
#include <type_traits>
#include <utility>

namespace poolguard {
namespace detail {

/// Runs a function for a QFuture. If it is dropped unstarted, the future ends as cancelled.
template <class T, class F> class qt_future_task {
public:
  explicit qt_future_task(F function) : function_(std::move(function)) {
    promise_->reportStarted();
  }

  [[nodiscard]] QFuture<T> future() const { return promise_->future(); }

  void operator()() {
#ifdef QT_NO_EXCEPTIONS
    // This QFuture cannot hold an exception, so the pool reports it and the future is cancelled.
    if (!promise_->isCanceled())
      report_result();
#else
    try {
      if (!promise_->isCanceled())
        report_result();
    } catch (const QException &error) {
      promise_->reportException(error);
    } catch (...) {
#if QT_VERSION_MAJOR >= 6
      promise_->reportException(QUnhandledException(std::current_exception()));
#else
      promise_->reportException(QUnhandledException());
#endif
    }
#endif
    promise_->reportFinished();
  }

private:
  struct finisher {
    void operator()(QFutureInterface<T> *promise) const {
      if (!promise->isFinished()) {
        promise->reportCanceled();
        promise->reportFinished();
      }
      delete promise;
    }
  };

  void report_result() {
    if constexpr (std::is_void_v<T>) {
      function_();
    } else {
#if QT_VERSION_MAJOR >= 6
      promise_->reportAndMoveResult(T(function_()));
#else
      promise_->reportResult(function_());
#endif
    }
  }

  F function_;
  std::unique_ptr<QFutureInterface<T>, finisher> promise_{new QFutureInterface<T>};
};

/// A QThread has an event dispatcher, which a task's timers and sockets need.
class qt_worker_thread final : public worker_thread {
public:
  explicit qt_worker_thread(std::function<void()> entry) : thread_(new runner(std::move(entry))) {
    thread_->start();
    if (!thread_->isRunning() && !thread_->isFinished())
      throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                              "QThread::start");
  }
  ~qt_worker_thread() override {
    if (!thread_->isFinished())
      thread_.release(); // NOLINT(bugprone-unused-return-value): a QThread cannot be detached
  }

  void join() override { thread_->wait(); }

private:
  class runner final : public QThread {
  public:
    explicit runner(std::function<void()> entry) : entry_(std::move(entry)) {}

  private:
    void run() override { entry_(); }
    std::function<void()> entry_;
  };

  std::unique_ptr<runner> thread_;
};

} // namespace detail

/// Stands in for a QThreadPool and for QtConcurrent::run, in Qt 5 and 6.
///
/// Waiting on the QFuture does not run a queued task as Qt does, so a task must not wait for
/// another of the same pool.
class qt_thread_pool : public detail::adapter {
public:
  explicit qt_thread_pool(pool_options options) : adapter(std::move(options), make_traits()) {}
  ~qt_thread_pool() { wait_idle_unless_in_task(); }

  template <class F, class... Args> auto run(F &&function, Args &&...args) {
    auto bound = bind_arguments(std::forward<F>(function), std::forward<Args>(args)...);
    detail::qt_future_task<std::decay_t<decltype(bound())>, decltype(bound)> work(std::move(bound));
    auto result = work.future();
    pool().post(std::move(work));
    return result;
  }

  /// Deletes the runnable if it asks for that, also when it is rejected or dropped. Start such a
  /// runnable only once.
  void start(QRunnable *runnable) {
    if (runnable)
      start([runnable, owner = std::unique_ptr<QRunnable>(
                           runnable->autoDelete() ? runnable : nullptr)] { runnable->run(); });
  }

  template <class F, std::enable_if_t<std::is_invocable_v<std::decay_t<F> &>, int> = 0>
  void start(F &&function) {
    pool().post(std::forward<F>(function));
  }

  /// A negative timeout waits indefinitely. As in Qt, the workers exit before it returns true.
  bool waitForDone(int milliseconds = -1) { // NOLINT(readability-identifier-naming): Qt's name
    if (!pool().wait_idle(milliseconds < 0 ? no_deadline
                                           : deadline(std::chrono::milliseconds(milliseconds))))
      return false;
    retire_workers();
    return true;
  }

private:
  static detail::pool_traits make_traits() {
    detail::pool_traits traits;
    traits.start_thread = detail::start_worker_thread<detail::qt_worker_thread>;
    traits.starts_workers_on_demand = true;
    traits.terminates_on_exception = true;
    return traits;
  }
};

} // namespace poolguard
