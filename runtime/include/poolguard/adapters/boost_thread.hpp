#pragma once

#include <poolguard/detail/adapter.hpp>

#include <boost/thread/concurrent_queues/queue_op_status.hpp>
#include <boost/thread/thread_only.hpp>

#include <utility>

namespace poolguard {
namespace detail {

class boost_worker_thread final : public basic_worker_thread<boost::thread> {
public:
  using basic_worker_thread::basic_worker_thread;

  void join() override {
    const boost::this_thread::disable_interruption guard; // the caller may be an exiting worker
    get_thread().join();
  }
  void interrupt() override { get_thread().interrupt(); }
};

} // namespace detail

/// Replaces boost::basic_thread_pool, also as the executor of boost::async and future::then.
class boost_thread_pool : public detail::adapter {
public:
  explicit boost_thread_pool(pool_options options) : adapter(std::move(options), make_traits()) {}

  /// As in Boost, each worker runs queued tasks until one reaches an interruption point.
  ~boost_thread_pool() {
    interrupt_workers();
    pool().stop_now();
  }

  template <class F> void submit(F &&function) {
    try {
      pool().post([body = std::forward<F>(function)]() mutable {
        try {
          body();
        } catch (const boost::thread_interrupted &) {
          acknowledge_interrupt();
        }
      });
    } catch (const rejected_error &error) {
      if (error.reason() == reject_reason::shut_down && closed())
        throw boost::concurrent::sync_queue_is_closed();
      throw;
    }
  }

  void close() { pool().close(); }
  [[nodiscard]] bool closed() const noexcept { return pool().closed(); }

  /// Closes the pool once it is idle. Boost's waits for another thread to close it.
  void join() {
    pool().wait_idle();
    pool().drain();
  }

  bool try_executing_one() { return run_oldest_task(); }

  template <class Predicate> bool reschedule_until(const Predicate &is_done) {
    do {
      if (!try_executing_one())
        return false;
    } while (!is_done());
    return true;
  }

private:
  static detail::pool_traits make_traits() {
    detail::pool_traits traits;
    traits.start_thread = detail::start_worker_thread<detail::boost_worker_thread>;
    traits.terminates_on_exception = true;
    traits.accepts_own_tasks_when_closed = false;
    return traits;
  }
};

} // namespace poolguard
