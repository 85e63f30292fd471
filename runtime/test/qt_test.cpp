// Built against Qt 5 and Qt 6. Qt comes first, as in a Qt program, so that its macros are in force.
#include <QtCore/QAbstractEventDispatcher>
#include <QtCore/QCoreApplication>
#include <QtCore/QFutureWatcher>
#include <QtCore/QThreadPool>

#include <poolguard/adapters/qt.hpp>

#include "adapter_comparison.hpp"

namespace poolguard::test {
namespace {

TEST(qt, run_returns_results_and_exceptions) {
  qt_thread_pool pool(make_silent_options(1, 4));
  QFuture<QString> text = pool.run([](int number) { return QString::number(number); }, 42);
  EXPECT_TRUE(text.result() == "42");
  QFuture<void> broken = pool.run([] { throw std::runtime_error("broken"); });
  EXPECT_THROW(broken.waitForFinished(), QUnhandledException);
}

TEST(qt, a_watcher_hears_of_the_result) {
  int count = 0;
  const QCoreApplication application(count, nullptr);
  qt_thread_pool pool(make_silent_options(1, 4));
  QFutureWatcher<int> watcher;
  QObject::connect(&watcher, &QFutureWatcherBase::finished,
                   [&watcher] { QCoreApplication::exit(watcher.result()); });
  watcher.setFuture(pool.run([] { return 42; }));
  EXPECT_EQ(QCoreApplication::exec(), 42);
}

TEST(qt, a_cancelled_or_dropped_task_ends_its_future_unrun) {
  qt_thread_pool pool(make_silent_options(1, 1, when_full::discard()));
  blocking_latch latch(pool.pool());
  QFuture<void> cancelled = pool.run([] { ADD_FAILURE(); });
  const QFuture<void> dropped = pool.run([] { ADD_FAILURE(); });
  EXPECT_TRUE(cancelled.isRunning());
  EXPECT_TRUE(dropped.isCanceled() && dropped.isFinished());
  cancelled.cancel();
  EXPECT_FALSE(pool.waitForDone(1));
  latch.open();
  EXPECT_TRUE(pool.waitForDone());
  EXPECT_TRUE(cancelled.isFinished());
}

TEST(qt, start_honours_auto_delete) {
  struct counting : QRunnable {
    explicit counting(std::shared_ptr<int> total) : runs(std::move(total)) {}
    void run() override { ++*runs; }
    std::shared_ptr<int> runs;
  };
  const auto runs = std::make_shared<int>();
  counting kept(runs);
  kept.setAutoDelete(false);
  qt_thread_pool pool(make_silent_options(1, 4));
  pool.start(new counting(runs));
  pool.start(&kept);
  pool.start([runs] { ++*runs; });
  pool.waitForDone();
  EXPECT_EQ(*runs, 3);
  EXPECT_EQ(runs.use_count(), 2);
}

struct original_pool : QThreadPool {
  explicit original_pool(int thread_count) { setMaxThreadCount(thread_count); }
};

TEST(qt, behaves_as_the_original) {
  const pool_pair pools = make_pool_pair<original_pool, qt_thread_pool>(
      [](auto &pool, auto function) { pool.start(std::move(function)); });
  EXPECT_EQ(pools.run_both(count_initial_threads), "exit 0");
  EXPECT_EQ(pools.run_both(check_late_signal_mask), "exit 1");
  EXPECT_EQ(pools.run_both(count_tasks_finished_by_destructor), "exit 4");
  EXPECT_EQ(pools.run_both(throw_from_task), aborted);
  EXPECT_EQ(pools.run_both(post_after_fork), "exit 7");
  EXPECT_EQ(pools.run_adapter(exit_from_task), "exit 3"); // the original deadlocks
}

TEST(qt, workers_have_an_event_dispatcher_and_exit_in_wait_for_done) {
  const auto check_workers = [](auto &&pool) {
    const auto capture = std::make_shared<int>();
    for (int round = 0; round < 2; ++round) {
      pool.start([&capture] {
        thread_local const std::shared_ptr<int> copy = capture;
        EXPECT_NE(QAbstractEventDispatcher::instance(), nullptr);
        ++*copy;
      });
      EXPECT_TRUE(pool.waitForDone());
      EXPECT_TRUE(wait_until([&] { return capture.use_count() == 1; }));
    }
    EXPECT_EQ(*capture, 2);
  };
  check_workers(original_pool(1));
  check_workers(qt_thread_pool(make_silent_options(1, 1)));
}

} // namespace
} // namespace poolguard::test
