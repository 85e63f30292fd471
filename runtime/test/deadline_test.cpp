#include "support.hpp"

#include <condition_variable>

#include <sys/socket.h>
#include <unistd.h>

namespace poolguard::test {
namespace {

/// Repeats with longer deadlines until the task gets to start before its own, so that a loaded
/// machine cannot fail the test. The task must end only after it.
template <class Task> void run_past_deadline(thread_pool &pool, Task work) {
  std::atomic<bool> started = false;
  for (auto limit = 5ms; !started; limit *= 2) {
    pool.post(limit, [&] {
      started = true;
      work();
    });
    pool.wait_idle();
  }
}

TEST(deadline, outside_a_task_there_is_none) {
  EXPECT_FALSE(this_task::stop_requested());
  EXPECT_FALSE(this_task::time_remaining());
  EXPECT_EQ(this_task::io_timeout(5s), 5s);
  const this_task::stop_callback unused([] { ADD_FAILURE(); });
}

TEST(deadline, comes_from_the_submit_or_the_parent) {
  thread_pool front(make_silent_options(1, 4)), back(make_silent_options(1, 4));
  const auto limit = std::chrono::steady_clock::now() + 1h;
  const auto parent = [&] {
    EXPECT_EQ(this_task::deadline(), limit);
    EXPECT_LE(this_task::time_remaining().value(), 1h);
    EXPECT_EQ(this_task::io_timeout(5s), 5s);
    EXPECT_EQ(back.submit(this_task::deadline).get(), limit);
    EXPECT_EQ(back.submit(2h, this_task::deadline).get(), limit);
    EXPECT_EQ(back.submit(limit - 1s, this_task::deadline).get(), limit - 1s);
    EXPECT_EQ(back.submit(no_deadline, this_task::deadline).get(), std::nullopt);
  };
  front.submit(limit, parent).get();
}

TEST(deadline, a_post_inherits_only_on_request) {
  thread_pool front(make_silent_options(1, 4)), back(make_silent_options(1, 8));
  using optional_time = std::optional<std::chrono::steady_clock::time_point>;
  const auto limit = std::chrono::steady_clock::now() + 1h;
  std::vector<optional_time> deadlines;
  const auto record = [&deadlines] { deadlines.push_back(this_task::deadline()); };
  const auto parent = [&] {
    back.post(record);
    EXPECT_TRUE(back.try_post(record));
    back.post(limit + 1h, record);
    back.post(inherit_deadline, record);
  };
  front.submit(limit, parent).get();
  back.post(inherit_deadline, record);
  back.drain();
  EXPECT_EQ(deadlines, (std::vector<optional_time>{{}, {}, limit + 1h, limit, {}}));
}

TEST(deadline, comes_from_a_timed_get) {
  thread_pool pool(make_silent_options(1, 1));
  auto result = pool.submit([] { return wait_until([] { return !!this_task::deadline(); }); });
  EXPECT_TRUE(result.get_for(1h));
}

TEST(deadline, an_expired_task_never_starts) {
  thread_pool pool(make_silent_options(1, 1));
  pool.post(0s, [] { ADD_FAILURE(); });
  pool.wait_idle();
  EXPECT_EQ(pool.metrics().shed, 1);
}

TEST(deadline, an_expired_task_frees_its_slot_while_workers_are_blocked) {
  thread_pool pool(make_silent_options(1, 1));
  const blocking_latch latch(pool);
  auto expired = pool.submit(0s, noop_task);
  EXPECT_TRUE(pool.try_post(noop_task));
  EXPECT_THROW(expired.get(), timeout_error);
}

TEST(deadline, plain_get_returns_at_the_deadline_of_a_queued_task) {
  thread_pool pool(make_silent_options(1, 1));
  const blocking_latch latch(pool);
  EXPECT_THROW(pool.submit(1ms, noop_task).get(), timeout_error);
}

TEST(cancel, a_result_cut_short_is_not_delivered) {
  thread_pool pool(make_silent_options(1, 1));
  for (int round = 0; round < 20; ++round) {
    auto result = pool.submit([] {
      while (!this_task::stop_requested()) {
      }
      return "half";
    });
    EXPECT_THROW(result.get_for(1ms), timeout_error);
    EXPECT_THROW(result.get(), timeout_error);
  }
}

TEST(cancel, a_running_task_is_a_zombie_until_it_ends) {
  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch;
  auto result = pool.submit([hold = latch.task()] {
    hold();
    EXPECT_TRUE(this_task::stop_requested());
    EXPECT_EQ(this_task::time_remaining(), 0s);
    EXPECT_EQ(this_task::io_timeout(5s), 1ms);
  });
  latch.wait_for_arrivals(1);
  EXPECT_FALSE(result.cancel());
  EXPECT_EQ(pool.metrics().active_zombies, 1);
  latch.open();
  EXPECT_THROW(result.get(), cancelled_error);
  EXPECT_EQ(pool.metrics().active_zombies, 0);
  EXPECT_EQ(pool.metrics().zombies, 1);
}

void read_until_stopped(std::latch &reading) {
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  {
    const this_task::stop_callback unblock([&] { shutdown(ends[0], SHUT_RDWR); });
    reading.count_down();
    char byte = 0;
    EXPECT_EQ(read(ends[0], &byte, 1), 0);
  }
  close(ends[0]);
  close(ends[1]);
}

TEST(stop_callback, unblocks_a_read_on_timeout_on_deadline_and_on_stop_now) {
  thread_pool pool(make_silent_options(1, 1));
  std::latch first(1), second(1), third(1);

  auto result = pool.submit([&] { read_until_stopped(first); });
  first.wait();
  EXPECT_THROW(result.get_for(1ms), timeout_error);
  result.wait();

  run_past_deadline(pool, [&] { read_until_stopped(second); });
  EXPECT_EQ(pool.metrics().zombies, 2);

  pool.post([&] { read_until_stopped(third); });
  third.wait();
  pool.stop_now();
  EXPECT_TRUE(pool.drain(test_timeout));
}

TEST(stop_callback, runs_at_once_after_a_stop_and_never_after_its_scope) {
  thread_pool pool(make_silent_options(1, 1));
  int calls = 0;
  std::latch started(1);
  auto result = pool.submit([&] {
    {
      const this_task::stop_callback gone([] { ADD_FAILURE(); });
    }
    started.count_down();
    wait_for_stop();
    const this_task::stop_callback late([&calls] { ++calls; });
  });
  started.wait();
  result.cancel();
  result.wait();
  EXPECT_EQ(calls, 1);
}

TEST(stop_token, wakes_a_standard_wait) {
  thread_pool pool(make_silent_options(1, 1));
  std::latch started(1);
  auto result = pool.submit([&started](const std::stop_token &stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    started.count_down();
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  });
  started.wait();
  result.cancel();
  EXPECT_EQ(result.wait_for(test_timeout), std::future_status::ready);
}

} // namespace
} // namespace poolguard::test
