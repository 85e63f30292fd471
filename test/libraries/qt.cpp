// RUN: %expect all %s %qt5
// RUN: %expect all %s %qt6
#include <QBuffer>
#include <QDir>
#include <QEventLoop>
#include <QFile>
#include <QFutureSynchronizer>
#include <QFutureWatcher>
#include <QtGui/QImage>
#include <QQueue>
#include <QSemaphore>
#include <QSet>
#include <QThread>
#include <QThreadPool>
#include <QWaitCondition>
#include <QtConcurrentMap>
#include <QtConcurrentRun>

inline int load(const QString &Path) {
  QFile File(Path);
  return File.open(QIODevice::ReadOnly);
}
struct Document {
  int save() { return load("a"); }
};
void globalPool(QStringList Paths, QThreadPool *Own, Document *Doc) {
  QtConcurrent::run(load, Paths[0]); // expect: Qt's global thread pool
  QtConcurrent::blockingMapped(Paths, load); // expect
  QThreadPool::globalInstance()->start([] { load("a"); }); // expect
#if QT_VERSION_MAJOR == 5
#define METHOD_ON(OBJECT, METHOD) OBJECT, METHOD
#else
#define METHOD_ON(OBJECT, METHOD) METHOD, OBJECT
#endif
  QtConcurrent::run(METHOD_ON(Doc, &Document::save)); // expect
  QtConcurrent::run([] { QImage().load(QString("a.png")); }); // expect
  QtConcurrent::run([] { QDir("a").entryList(); }); // expect
  QtConcurrent::run(Own, load, Paths[0]);
  QtConcurrent::run([] {
    QBuffer Memory;
    Memory.open(QIODevice::ReadOnly);
    Memory.readAll();
    QImage(8, 8, QImage::Format_RGB32).save(&Memory);
    QFile Log("log");
    Log.open(QIODevice::WriteOnly | QIODevice::Append);
  });
}
int hasNoTimedWait(QFuture<int> Result) { return Result.result(); }

template <class F> int runAndSpin(F Work) {
  QFuture<int> Result = QtConcurrent::run(Work);
  QEventLoop Loop;
  QFutureWatcher<int> Watcher;
  Watcher.setFuture(Result);
  Loop.exec();
  return Result.result();
}
inline int inner() {
  int Local = 1;
  return runAndSpin([&] { return Local; }); // expect: waits for a task of the same pool
}
int outer() { return runAndSpin([] { return inner(); }); }

struct Exporter {
  QThreadPool Pool; // expect: has an unbounded queue
  void handle(QString Path) { Pool.start([Path] { load(Path); }); }
};
struct NeverQueues {
  QThreadPool Pool;
  bool handle(QString Path) { return Pool.tryStart([Path] { load(Path); }); }
};
class Writer : public QThread {
public:
  void add(const QString &Path) { Paths.enqueue(Path); }
  void begin() { start(); }

private:
  void run() override {
    for (;;) {
      while (Paths.isEmpty())
        Added.wait(&Gate);
      load(Paths.dequeue());
    }
  }
  QMutex Gate;
  QWaitCondition Added;
  QQueue<QString> Paths; // expect: has an unbounded queue
};

struct LimitsItself {
  QThreadPool Pool;
  QSet<int> Busy;
  QAtomicInt InFlight;
  QFuture<void> Last;
  QFutureWatcher<void> Watcher;
  bool oncePerKey(int Key) {
    if (Busy.contains(Key))
      return false;
    Busy.insert(Key);
    Pool.start([Key] { qAbs(Key); });
    return true;
  }
  bool counted(int Key) {
    if (InFlight.loadAcquire() > 8)
      return false;
    InFlight.ref();
    Pool.start([this, Key] { InFlight.deref(); });
    return true;
  }
  void oneAtATime(int Key) {
    if (!Last.isRunning())
      Last = QtConcurrent::run(&Pool, [Key] { qAbs(Key); });
  }
  void watched(int Key) {
    if (!Watcher.isRunning())
      Watcher.setFuture(QtConcurrent::run(&Pool, [Key] { qAbs(Key); }));
  }
  void onlyTheLatest(int Key) {
    Pool.clear();
    Pool.start([Key] { qAbs(Key); });
  }
};
void synchronized(int Key) {
  QFutureSynchronizer<void> All;
  All.addFuture(QtConcurrent::run([&Key] { qAbs(Key); }));
}
void waitsForAllWhenFull(QThreadPool &Pool, QRunnable *Work) {
  if (!Pool.tryStart(Work))
    Pool.waitForDone(); // expect: with no limit; submitting threads block
}
#if QT_VERSION_MAJOR == 5
int convertsToItsResult(int Key) {
  QFuture<int> Size = QtConcurrent::run([&Key] { return qAbs(Key); });
  QDir::current().refresh();
  return Size;
}
#endif
void standsAside() {
  std::ignore = QtConcurrent::run([] {
    QThreadPool::globalInstance()->releaseThread();
    QThread::sleep(1);
    QThreadPool::globalInstance()->reserveThread();
  });
  std::ignore = QtConcurrent::run([] { // expect: the task blocks in
    QThread::sleep(1);
    QThreadPool::globalInstance()->releaseThread();
  });
  std::ignore = QtConcurrent::run([] { QFile().open(stderr, QIODevice::WriteOnly); });
}

namespace devices {
void readThroughBase(const QString &Path) {
  QIODevice *File = new QFile(Path), *Memory = new QBuffer;
  QThreadPool::globalInstance()->start([File] { File->readAll(); }); // expect: blocks in 'readAll'
  QThreadPool::globalInstance()->start([Memory] { Memory->readAll(); });
}
QStringList findMissing(const QStringList &Paths) {
  QStringList Missing;
  for (const QString &Path : Paths)
    if (!QFile::exists(Path))
      Missing.append(Path);
  return Missing;
}
void queryFiles(const QStringList &Paths) {
  (void)QtConcurrent::run(findMissing, Paths); // expect: blocks in 'exists'
  (void)QtConcurrent::run([Paths] { return QFile::exists(Paths.first()); });
}
struct Reply {
  QSemaphore Received, Slots;
  void wait() { Received.acquire(); }
  void complete() { Received.release(); }
  void compute() {
    Slots.acquire();
    Slots.release();
  }
};
void waitForReply(Reply *Pending) {
  QThreadPool::globalInstance()->start([Pending] { Pending->wait(); }); // expect: blocks in 'acquire'
  QThreadPool::globalInstance()->start([Pending] { Pending->compute(); });
}
} // namespace devices

namespace waits {
int doubleValue(int Value) { return 2 * Value; }
void waitForMap(QList<int> Values) {
  QThreadPool::globalInstance()->start([Values] {
    QtConcurrent::mapped(Values, doubleValue).waitForFinished(); // expect: a task of the same pool
  });
}
int waitWithoutTimeout(QThreadPool &Pool) {
  int Count = 0;
  Pool.start([&Count] { ++Count; });
  Pool.waitForDone(-1);
  return Count;
}
int iterateResults(QThreadPool &Pool, int Offset) {
  QFuture<int> Counts = QtConcurrent::run(&Pool, [&Offset] { return Offset; });
  int Total = doubleValue(1);
  for (int Count : Counts)
    Total += Count;
  return Total;
}
template <int Limit> struct Indexer {
  Indexer() { Workers.setMaxThreadCount(4); }
  void add(int Id) {
    if (Workers.activeThreadCount() < Limit)
      Workers.start([Id] {});
  }
  QThreadPool Workers; // expect: unbounded queue
};
template struct Indexer<100>;
struct LimitedIndexer {
  LimitedIndexer() { Workers.setMaxThreadCount(4); }
  void add(int Id) {
    if (Workers.activeThreadCount() < 4)
      Workers.start([Id] {});
  }
  QThreadPool Workers;
};
} // namespace waits

// Each class starts itself, and is analysed with its own `run`.
#define SPOOLER(NAME, ADD, TAKE)                                                                   \
public:                                                                                            \
  NAME() { start(); }                                                                              \
  void add(int Job) { ADD; }                                                                       \
  void run() override {                                                                            \
    for (;;) {                                                                                     \
      while (Jobs.isEmpty())                                                                       \
        NotEmpty.wait(&Mutex);                                                                     \
      TAKE;                                                                                        \
    }                                                                                              \
  }                                                                                                \
  QMutex Mutex;                                                                                    \
  QWaitCondition NotEmpty
class IndexedSpooler : public QThread {
  SPOOLER(IndexedSpooler, Jobs.append(Job), Jobs.takeAt(0));
  QList<int> Jobs; // expect: unbounded queue
};
class OperatorSpooler : public QThread {
  SPOOLER(OperatorSpooler, Jobs += Job, Jobs.takeFirst());
  QList<int> Jobs; // expect: unbounded queue
};

#if QT_VERSION_MAJOR >= 6
#include <qtconcurrenttask.h>
#define ON_GLOBAL_POOL(TASK) QtConcurrent::task(TASK).spawn()
#define CONTINUE_ON_GLOBAL_POOL(FUTURE, TASK) FUTURE.then(QtFuture::Launch::Async, TASK)
QFuture<void> buildOnOwnPool(QThreadPool &Disk, QFuture<void> Opened) {
  Opened.then(&Disk, [] { QFile("a").readAll(); });
  return QtConcurrent::task([] { QFile("a").readAll(); }).onThreadPool(Disk).spawn();
}
#else
#define ON_GLOBAL_POOL(TASK) QtConcurrent::run(TASK)
#define CONTINUE_ON_GLOBAL_POOL(FUTURE, TASK) QtConcurrent::run(TASK)
#endif
void buildOnGlobalPool(QFuture<void> Opened) {
  (void)ON_GLOBAL_POOL([] { QFile("a").readAll(); });                  // expect: blocks in 'readAll'
  (void)CONTINUE_ON_GLOBAL_POOL(Opened, [] { QFile("a").readAll(); }); // expect: blocks in 'readAll'
}
