// Many Qt programs are built without QException.
// RUN: %apply %s %qt5 -DQT_NO_EXCEPTIONS -lQt5Core
#include "Inputs/support.h"
#include <QSemaphore>
#include <QThreadPool>
#include <QtConcurrentRun>

static QSemaphore Finished;

struct Export : QRunnable {
  void run() override {
    usleep(1);
    assert(threadNameHas("main_io"));
    Finished.release();
  }
};

namespace Async {
/// Runs a task and waits.
template <typename F> auto runAndWait(F Task) { return QtConcurrent::run(Task).result(); }
} // namespace Async
// FIXED: auto runAndWaitOn(poolguard::qt_thread_pool &pool, F Task) { return pool.run(Task).result(); }

static bool load() { return usleep(1) == 0 && threadNameHas("main_io"); }

int main() {
  QFuture<bool> Loaded = QtConcurrent::run(load); // unsafe: io-on-shared-pool
  QThreadPool::globalInstance()->start(new Export); // unsafe: io-on-shared-pool
  const bool Waited = Async::runAndWait([] { return load(); }); // unsafe: io-on-shared-pool
  Finished.acquire();
  assert(Loaded.result() && Waited);
}
