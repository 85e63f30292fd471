// Built twice: against Boost.Asio, and with STANDALONE_ASIO against the standalone library.
#include "adapter_comparison.hpp"

#ifdef STANDALONE_ASIO
#include <poolguard/adapters/asio.hpp>

#include <asio/bind_cancellation_slot.hpp>
#include <asio/bind_executor.hpp>
#include <asio/co_spawn.hpp>
#include <asio/dispatch.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/strand.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_future.hpp>
using pool_type = poolguard::asio_thread_pool;
using asio::system_error;
#else
#include <poolguard/adapters/boost_asio.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
namespace asio = boost::asio;
using pool_type = poolguard::boost_asio_thread_pool;
using boost::system::system_error;
#endif

#include <algorithm>

namespace poolguard::test {
namespace {

TEST(asio, post_dispatch_and_use_future_work) {
  pool_type pool(make_silent_options(2, 10));
  EXPECT_EQ(asio::post(pool, asio::use_future([] { return 42; })).get(), 42);
  bool ran_inline = false;
  asio::post(pool.get_executor(), [&, move_only = std::make_unique<int>()] {
    asio::dispatch(pool, [&] { ran_inline = true; });
    EXPECT_TRUE(ran_inline);
  });
  pool.join();
  EXPECT_TRUE(ran_inline);
}

TEST(asio, post_obeys_the_bound) {
  pool_type pool(make_silent_options(1, 1));
  blocking_latch latch(pool.pool());
  asio::post(pool, noop_task);
  EXPECT_THROW(asio::post(pool, noop_task), rejected_error);
  latch.open();
  pool.join();
  EXPECT_EQ(pool.pool().metrics().completed, 2);
  EXPECT_THROW(pool_type(make_silent_options(1, 1, when_full::discard_oldest())),
               std::invalid_argument);
}

TEST(asio, strands_stay_serial_and_alive_on_a_full_pool) {
  pool_type pool(make_silent_options(2, 0, when_full::wait(1ms)));
  auto typed = asio::make_strand(pool);
  auto erased = asio::make_strand(asio::any_io_executor(pool.get_executor()));
  int typed_runs = 0, erased_runs = 0;
  {
    const blocking_latch latch(pool.pool(), 2);
    asio::post(typed, [&] { asio::post(typed, noop_task); });
    asio::post(erased, [&] { asio::post(erased, noop_task); });
  }
  for (int index = 0; index < 500; ++index) {
    asio::post(typed, [&, index] { EXPECT_EQ(typed_runs++, index); });
    asio::post(erased, [&, index] { EXPECT_EQ(erased_runs++, index); });
  }
  pool.join();
  EXPECT_EQ(typed_runs + erased_runs, 1000);
}

TEST(asio, join_waits_for_timers_and_work_guards) {
  pool_type pool(make_silent_options(1, 4));
  auto guard = asio::make_work_guard(pool.get_executor());
  asio::steady_timer timer(pool, 1ms);
  timer.async_wait([&](auto) {
    EXPECT_TRUE(pool.get_executor().running_in_this_thread());
    guard.reset();
  });
  pool.join();
  EXPECT_FALSE(guard.owns_work());
}

#if defined(ASIO_HAS_CO_AWAIT) || defined(BOOST_ASIO_HAS_CO_AWAIT)
TEST(asio, runs_coroutines) {
  pool_type pool(make_silent_options(1, 4));
  const auto answer = []() -> asio::awaitable<int> { co_return 42; };
  EXPECT_EQ(asio::co_spawn(pool, answer, asio::use_future).get(), 42);
}
#endif

TEST(asio, stop_drops_queued_and_later_handlers) {
  pool_type pool(make_silent_options(1, 4));
  blocking_latch latch(pool.pool());
  const auto guard = asio::make_work_guard(pool.get_executor());
  asio::post(pool, [] { ADD_FAILURE(); });
  pool.stop();
  asio::post(pool, [] { ADD_FAILURE(); });
  latch.open();
  pool.join();
  EXPECT_EQ(pool.pool().metrics().cancelled + pool.pool().metrics().rejected, 2);
}

TEST(asio, the_destructor_ends_pending_io) {
  std::weak_ptr<asio::steady_timer> observer;
  {
    pool_type pool(make_silent_options(1, 4));
    const auto timer = std::make_shared<asio::steady_timer>(pool, 1h);
    timer->async_wait([timer](auto) {});
    observer = timer;
  }
  EXPECT_TRUE(observer.expired());
}

TEST(asio, never_blocks_an_event_loop_and_reports_exceeding_the_capacity) {
  for (const when_full &policy : {when_full::wait(24h), when_full::caller_runs()}) {
    synchronized_log<alert_kind> alerts;
    pool_type pool(record_alerts(alerts, make_silent_options(1, 0, policy)));
    blocking_latch latch(pool.pool());
    std::atomic<int> run_count = 0;
    const auto handler = [&run_count] { ++run_count; };
    asio::io_context loop;
    asio::post(loop, [&] {
      asio::post(pool, handler);
      asio::post(asio::make_strand(pool), handler);
      asio::dispatch(pool, handler);
    });
    loop.run();
    EXPECT_EQ(run_count, 0);
    EXPECT_EQ(pool.pool().metrics().over_capacity, 3);
    EXPECT_EQ(alerts.entries(), std::vector{alert_kind::over_capacity});
    latch.open();
    pool.join();
    EXPECT_EQ(run_count, 3);
  }
}

TEST(asio, behaves_as_the_original) {
  const pool_pair pools = make_pool_pair<asio::thread_pool, pool_type>(
      [](auto &pool, auto function) { asio::post(pool, std::move(function)); });
  EXPECT_EQ(pools.run_both(count_initial_threads), "exit 3");
  EXPECT_EQ(pools.run_both(check_late_signal_mask), "exit 0");
  EXPECT_EQ(pools.run_both(count_tasks_finished_by_destructor), "exit 1");
  EXPECT_EQ(pools.run_both(throw_from_task), aborted);
  EXPECT_EQ(pools.run_both(exit_from_task), "exit 3");
}

TEST(asio, stop_keeps_queued_handlers_until_the_destructor) {
  const auto count_references_after_stop = [](auto &&pool) {
    const auto capture = std::make_shared<int>();
    const blocking_latch latch;
    asio::post(pool, latch.task());
    latch.wait_for_arrivals(1);
    asio::post(pool, [capture] {});
    pool.stop();
    return capture.use_count();
  };
  EXPECT_EQ(count_references_after_stop(asio::thread_pool(1)), 2);
  EXPECT_EQ(count_references_after_stop(pool_type(make_silent_options(1, 1))), 2);
}

/// Records the outcome of an async_submit() whose handler is bound to `loop`.
struct async_submit_test : testing::Test {
  auto make_handler() {
    return asio::bind_cancellation_slot(
        cancellation.slot(),
        asio::bind_executor(loop, [this](const std::exception_ptr &error, int value) {
          EXPECT_TRUE(loop.get_executor().running_in_this_thread());
          outcomes.push_back(error ? get_message(error) : std::to_string(value));
        }));
  }
  strings run_loop() {
    loop.restart();
    loop.run();
    return std::exchange(outcomes, {});
  }
  [[nodiscard]] std::function<int()> make_blocking_task() const {
    return [wait = latch.task()] { return wait(), 1; };
  }

  asio::cancellation_signal cancellation;
  asio::io_context loop;
  strings outcomes;
  thread_pool pool{make_silent_options(1, 1, when_full::caller_runs())};
  blocking_latch latch;
};

TEST_F(async_submit_test, completes_on_the_executor_of_the_handler) {
  async_submit(pool, [own = std::make_unique<int>(42)] { return *own; }, make_handler());
  async_submit(pool, []() -> int { throw std::runtime_error("thrown"); }, make_handler());
  EXPECT_EQ(outcomes, strings{});
  strings results = run_loop();
  std::ranges::sort(results);
  EXPECT_EQ(results, (strings{"42", "thrown"}));
  EXPECT_FALSE(cancellation.slot().has_handler());
}

TEST_F(async_submit_test, a_rejection_is_an_error_whatever_the_policy) {
  thread_pool waiting(make_silent_options(1, 0, when_full::wait(24h)));
  const blocking_latch waiting_latch(waiting), own_latch(pool);
  pool.post(noop_task);
  async_submit(pool, make_blocking_task(), make_handler());
  async_submit(waiting, make_blocking_task(), make_handler());
  EXPECT_EQ(run_loop(), strings(2, "pool 'test' is full"));
  EXPECT_EQ(pool.metrics().rejected + waiting.metrics().rejected, 2);
}

TEST_F(async_submit_test, the_deadline_applies_while_the_workers_are_blocked) {
  for (int round = 0; round < 3; ++round) {
    async_submit(pool, 2ms, make_blocking_task(), make_handler());
    EXPECT_EQ(run_loop(), strings{"a task of pool 'test' missed its deadline"});
  }
}

TEST_F(async_submit_test, cancellation_stops_a_running_task_and_dequeues_a_queued_one) {
  const strings aborted_outcome{system_error(asio::error::operation_aborted).what()};
  async_submit(pool, make_blocking_task(), make_handler());
  latch.wait_for_arrivals(1);
  cancellation.emit(asio::cancellation_type::total); // cannot apply to a started task
  EXPECT_EQ(loop.poll(), 0);
  cancellation.emit(asio::cancellation_type::terminal);
  EXPECT_EQ(run_loop(), aborted_outcome);
  EXPECT_EQ(pool.metrics().active_zombies, 1);

  async_submit(pool, make_blocking_task(), make_handler());
  cancellation.emit(asio::cancellation_type::total);
  EXPECT_EQ(run_loop(), aborted_outcome);
  EXPECT_EQ(pool.metrics().cancelled, 1);
}

TEST_F(async_submit_test, a_task_may_outlive_the_event_loop) {
  const auto capture = std::make_shared<int>();
  {
    asio::io_context short_lived;
    for (int index = 0; index < 2; ++index) {
      async_submit(pool, latch.task(),
                   asio::bind_executor(short_lived, [capture](const auto &) { ADD_FAILURE(); }));
      latch.wait_for_arrivals(1);
    }
  }
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_EQ(pool.metrics().cancelled, 1);
}

TEST_F(async_submit_test, a_completion_never_waits_for_a_full_adapter) {
  pool_type full_pool(make_silent_options(1, 0, when_full::wait(24h)));
  blocking_latch full_latch(full_pool.pool());
  const blocking_latch own_latch(pool);
  bool has_timed_out = false;
  async_submit(pool, 2ms, noop_task,
               asio::bind_executor(asio::make_strand(full_pool),
                                   [&](const auto &error) { has_timed_out = error != nullptr; }));
  EXPECT_TRUE(wait_until([&] { return full_pool.pool().metrics().over_capacity == 1; }));
  full_latch.open();
  full_pool.join();
  EXPECT_TRUE(has_timed_out);
}

TEST_F(async_submit_test, accepts_other_tokens_and_results) {
  EXPECT_EQ(async_submit(pool, [] { return 1; }, asio::use_future).get(), 1);
  int target = 0;
  EXPECT_EQ(&async_submit(
                 pool, [&]() -> int & { return target; }, asio::use_future)
                 .get()
                 ->get(),
            &target);

  pool_type full_pool(make_silent_options(1, 0));
  blocking_latch full_latch(full_pool.pool());
  async_submit(pool, noop_task,
               asio::bind_executor(full_pool, [&target](const auto &) { ++target; }));
  pool.wait_idle();
  full_latch.open();
  full_pool.join();
  EXPECT_EQ(target, 1);

#if defined(ASIO_HAS_CO_AWAIT) || defined(BOOST_ASIO_HAS_CO_AWAIT)
  const auto coroutine = [this]() -> asio::awaitable<int> {
    co_await async_submit(pool, noop_task, asio::use_awaitable);
    co_return *co_await async_submit(
        pool, 1h, [] { return std::make_unique<int>(7); }, asio::use_awaitable);
  };
  asio::co_spawn(loop, coroutine, make_handler());
  EXPECT_EQ(run_loop(), strings{"7"});
#endif
}

} // namespace
} // namespace poolguard::test
