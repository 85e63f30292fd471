// RUN: %expect all %s
#include <Poco/ActiveResult.h>
#include <Poco/Exception.h>
#include <Poco/Net/HTTPRequestHandler.h>
#include <Poco/NotificationQueue.h>
#include <Poco/PriorityNotificationQueue.h>
#include <Poco/Runnable.h>
#include <Poco/RunnableAdapter.h>
#include <Poco/Task.h>
#include <Poco/TaskManager.h>
#include <Poco/ThreadPool.h>
#include <curl/curl.h>
#include <unistd.h>

struct Flush : Poco::Runnable {
  void run() override { fsync(3); }
};
void defaultPool(Flush &Job, Poco::ThreadPool &Own) {
  Poco::ThreadPool::defaultPool().start(Job); // expect: Poco's default pool
  Own.start(Job);
}
void retries(Poco::ThreadPool &Pool, Flush &Job) {
  for (;;) {
    try {
      Pool.start(Job);
      break;
    } catch (const Poco::NoThreadAvailableException &) {
      Poco::Thread::sleep(10); // expect: retried with no limit
    }
  }
}
void swallows(Poco::ThreadPool &Pool, Flush &Job) {
  try {
    Pool.start(Job);
  } catch (const Poco::NoThreadAvailableException &) { // expect: dropped with no log or count
  }
}
void localRunnable(Poco::ThreadPool &Pool) {
  Flush Job;
  Pool.start(Job); // expect: refers to 'Job'
}
void results(Poco::ActiveResult<int> A, Poco::ActiveResult<int> B) {
  A.wait(); // expect: has no timeout
  B.wait(100);
}
struct Dispatcher {
  Poco::NotificationQueue Queue; // expect: has an unbounded queue
  Poco::RunnableAdapter<Dispatcher> Adapter{*this, &Dispatcher::drain};
  Poco::Thread Worker;
  void begin() { Worker.start(Adapter); }
  void add(Poco::Notification *Next) { Queue.enqueueNotification(Next); }
  void drain() {
    while (Poco::Notification *Next = Queue.waitDequeueNotification())
      Next->release();
  }
};

struct FlushTask : Poco::Task {
  FlushTask() : Task("flush") {}
  void runTask() override { fsync(3); }
};
void startThroughManager(Poco::ThreadPool &Disk) {
  Poco::TaskManager OnDefault(Poco::ThreadPool::defaultPool()), OnDisk(Disk);
  OnDefault.start(new FlushTask); // expect: Poco's default pool
  OnDisk.start(new FlushTask);
}

class Alerts : Poco::Runnable {
public:
  Alerts() { Worker.start(*this); }
  void add(Poco::Notification::Ptr Alert) { Pending.enqueueNotification(Alert, 1); }

private:
  void run() override {
    for (;;)
      Pending.waitDequeueNotification();
  }
  Poco::PriorityNotificationQueue Pending; // expect: unbounded queue
  Poco::Thread Worker;
};

// IO is what a server's threads are for, but it needs a timeout.
class ReportHandler : public Poco::Net::HTTPRequestHandler {
  void handleRequest(Poco::Net::HTTPServerRequest &, Poco::Net::HTTPServerResponse &) override {
    fsync(3);
    curl_easy_perform(curl_easy_init()); // expect: has no timeout
  }
};
