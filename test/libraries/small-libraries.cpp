// RUN: %expect all %s -fopenmp
#include <concurrentqueue/blockingconcurrentqueue.h>
#include <curl/curl.h>
#include <functional>
#include <httplib.h>
#include <oneapi/tbb/parallel_for.h>
#include <pthread.h>
#include <sqlite3.h>
#include <thread>
using Job = std::function<void()>;
using Queue = moodycamel::BlockingConcurrentQueue<Job>;

struct Moodycamel {
  Queue Preallocated{1024}; // expect: 'Preallocated' has an unbounded queue
  Queue OnlyTried{1024};
  static void drain(Queue &From) {
    pthread_setname_np(pthread_self(), "worker");
    for (Job Next;; Next())
      From.wait_dequeue(Next);
  }
  std::thread A{drain, std::ref(Preallocated)}, B{drain, std::ref(OnlyTried)};
  bool add(Job J) { return Preallocated.enqueue(J) && OnlyTried.try_enqueue(J); }
};
struct Httplib {
  httplib::ThreadPool Pool{4}; // expect: has an unbounded queue
  void handle(Job J) { Pool.enqueue(J); }
};
void clients(httplib::Client &Web, sqlite3_stmt *Query) {
  tbb::parallel_for(0, 9, [&](int) { Web.Get("/"); }); // expect: the task blocks in
  tbb::parallel_for(0, 9, [&](int) { sqlite3_step(Query); }); // expect: the task blocks in
}
thread_local int Tenant;
void openMp(int Id, int *Out) {
  Tenant = Id;
#pragma omp parallel for
  for (int I = 0; I < 100; ++I) {
    Out[I] = Tenant; // expect: is set by the submitter
    fsync(I);
  }
}

void renderReport(const httplib::Request &, httplib::Response &) {
  curl_easy_perform(curl_easy_init()); // expect: has no timeout
}
void serveWithDefaultQueue() {
  httplib::Server Server; // expect: unbounded queue
  Server.Get("/report", renderReport);
  Server.listen("localhost", 80);
}
void serveWithPool() {
  httplib::Server Server; // expect: unbounded queue
  Server.new_task_queue = [] { return new httplib::ThreadPool(8); };
  Server.Get("/report", renderReport);
}
httplib::TaskQueue *createBoundedQueue();
void serveWithOwnQueue() {
  int RequestCount = 0;
  httplib::Server Server;
  Server.new_task_queue = createBoundedQueue;
  Server.Get("/count", [&](const httplib::Request &, httplib::Response &) { ++RequestCount; });
  Server.listen("localhost", 80);
}
void addRoutes(httplib::Server &Server, std::string Greeting) {
  Server.Get("/", [&Greeting](const httplib::Request &, httplib::Response &Reply) { // expect: refers to 'Greeting'
    Reply.body = Greeting;
  });
}
