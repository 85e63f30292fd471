// RUN: %expect blocking-reject-handler %s
#include <functional>
#include <oneapi/tbb/concurrent_queue.h>
#include <thread>

class AuditWriters {
 public:
  using Task = std::function<void()>;
  using Queue = tbb::concurrent_bounded_queue<Task>;

  AuditWriters() {
    queue_.set_capacity(8000);
    worker_ = std::jthread([this] {
      for (Task task; queue_.pop(task), task;) task();
    });
  }
  ~AuditWriters() { queue_.push(Task{}); }

  void when_full(std::function<void(Task, Queue&)> handler) { when_full_ = std::move(handler); }
  void execute(Task task) {
    if (!queue_.try_push(task)) when_full_(std::move(task), queue_);
  }

 private:
  Queue queue_;
  std::function<void(Task, Queue&)> when_full_;
  std::jthread worker_;
};
void save_history(int vehicle);

namespace faulty {
void configure(AuditWriters& writers) {
  // Meant to lose nothing; once the database slows, every request thread parks here.
  writers.when_full([](AuditWriters::Task task, AuditWriters::Queue& queue) {
    queue.push(std::move(task));  // expect
  });
}
void upgrade(AuditWriters& writers, int vehicle) { writers.execute([vehicle] { save_history(vehicle); }); }
}  // namespace faulty

namespace repaired {
void configure(AuditWriters& writers) {
  writers.when_full([](AuditWriters::Task task, AuditWriters::Queue&) { task(); });
}
void upgrade(AuditWriters& writers, int vehicle) { writers.execute([vehicle] { save_history(vehicle); }); }
}  // namespace repaired
