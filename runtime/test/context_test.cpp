#include "support.hpp"

#include <poolguard/parallel.hpp>
#include <poolguard/task_group.hpp>

namespace poolguard::test {
namespace {

thread_local std::string trace_id;
thread_local int user = 0;

pool_options carry_context(pool_options options) {
  options.context = {carry([]() -> auto & { return trace_id; }),
                     carry([] { return user; }, [](int value) { user = value; })};
  return options;
}

std::string describe_context() { return trace_id + '/' + std::to_string(user); }

struct context : testing::Test {
  context() {
    trace_id = "request";
    user = 7;
  }
};

TEST_F(context, reaches_the_task_as_it_was_at_the_submit) {
  thread_pool pool(carry_context(make_silent_options(1, 4)));
  blocking_latch latch(pool);
  auto seen = pool.submit(describe_context);
  pool.post([] { EXPECT_EQ(describe_context(), "request/7"); });
  trace_id = "next";
  latch.open();
  EXPECT_EQ(seen.get(), "request/7");
}

TEST_F(context, is_cleared_from_the_worker_even_after_an_exception) {
  synchronized_log<std::string> seen;
  pool_options options = carry_context(make_silent_options(1, 4));
  options.on_error = [&seen](auto, const auto &) { seen.add(describe_context()); };
  thread_pool pool(options);
  pool.post([&seen] {
    struct reader {
      synchronized_log<std::string> &into;
      ~reader() { into.add(describe_context()); }
    };
    thread_local const reader at_worker_exit{seen};
    user = 8;
    throw std::runtime_error("failed");
  });
  pool.drain();
  EXPECT_EQ(seen.entries(), (strings{"request/8", "/0"}));
}

TEST_F(context, is_restored_for_a_caller_that_runs_the_task) {
  thread_pool pool(carry_context(make_silent_options(1, 0, when_full::caller_runs())));
  const blocking_latch latch(pool);
  auto result = pool.submit([] {
    EXPECT_EQ(describe_context(), "request/7");
    trace_id = "spoiled";
    user = 0;
    throw std::runtime_error("failed");
  });
  EXPECT_THROW(result.get(), std::runtime_error);
  EXPECT_EQ(describe_context(), "request/7");
}

TEST_F(context, travels_with_a_task_that_is_handed_back) {
  thread_pool pool(carry_context(make_silent_options(1, 1)));
  const blocking_latch latch(pool);
  std::string seen;
  pool.post([&seen] { seen = describe_context(); });
  trace_id = "shutdown";
  pool.stop_now().at(0)();
  EXPECT_EQ(seen, "request/7");
  EXPECT_EQ(describe_context(), "shutdown/7");
}

TEST_F(context, reaches_groups_loops_continuations_and_timers) {
  synchronized_log<std::string> contexts;
  thread_pool pool(carry_context(make_silent_options(2, 8)));
  const auto record = [&contexts](auto...) {
    contexts.add(describe_context());
    user = 8;
  };
  {
    task_group group(pool);
    group.submit(record).then(pool, record).get();
  }
  parallel_for_each(pool, std::array{1}, record);
  const timer periodic = pool.post_every(1us, record);
  trace_id = "next";
  EXPECT_TRUE(wait_until([&] { return contexts.entries().size() >= 6; }));
  pool.drain();
  EXPECT_EQ(contexts.entries(), strings(contexts.entries().size(), "request/7"));
}

} // namespace
} // namespace poolguard::test
