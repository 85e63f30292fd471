// REQUIRES: folly-and-taskflow
// RUN: %expect all %s %extra
#include <taskflow/taskflow.hpp>

struct Names : tf::WorkerInterface {
  void scheduler_prologue(tf::Worker &) override;
  void scheduler_epilogue(tf::Worker &, std::exception_ptr) override;
};
void unnamed() { tf::Executor Pool(2); } // expect: threads have no name
struct Service {
  tf::Executor Pool{4, tf::make_worker_interface<Names>()}; // expect: has an unbounded queue
  void handle(int Request) { Pool.silent_async([Request] {}); }
};
void nested(tf::Executor &Pool, tf::Taskflow &Graph) {
  Pool.silent_async([&] { Pool.async([] { return 1; }).get(); }); // expect: a task of the same pool
  Pool.silent_async([&] { Pool.wait_for_all(); }); // expect: all the tasks of the same pool
  Pool.silent_async([&] { Pool.corun(Graph); });
}
void graphs(tf::Executor &Pool, tf::Taskflow &Graph) { Pool.run(Graph).wait(); } // expect: has no timeout

void runGraphs(tf::Executor &Executor) {
  tf::Taskflow Layers;
  Layers.emplace([&Executor] {
    tf::Taskflow Nets;
    Nets.emplace([] {});
    Executor.run(Nets).wait(); // expect: a task of the same pool
  });
  Layers.emplace([&Executor] {
    tf::Taskflow Nets;
    Executor.corun(Nets);
  });
  Executor.run(Layers).wait(); // expect: has no timeout
}
