// RUN: %expect unbounded-queue,io-without-deadline %s
// A class template that wraps one pointer is followed as the library's smart pointers are.
#include <condition_variable>
#include <deque>
#include <sys/socket.h>
#include <thread>

struct Object {
  void retain();
  void release();
};
template <class T> class Ref {
public:
  explicit Ref(T *Pointee = nullptr) : Pointee(Pointee) {}
  Ref(const Ref &Other) : Pointee(Other.Pointee) { Pointee->retain(); }
  Ref &operator=(const Ref &Other) {
    Pointee = Other.Pointee;
    return *this;
  }
  ~Ref() { Pointee->release(); }
  T *operator->() const { return Pointee; }
  T *getPointer() const { return Pointee; }

private:
  T *Pointee;
};

struct Task : Object {
  virtual void run() = 0;
};
struct Download : Task {
  void run() override {
    char Bytes[8];
    recv(socket(AF_INET, SOCK_STREAM, 0), Bytes, 8, 0); // expect: has no timeout
  }
};
struct TaskList : Object {
  std::deque<Task *> Items;
};

class Processor {
public:
  Processor() {
    Pending = Ref<TaskList>(new TaskList);
    Worker = std::thread([this] { runWorker(); });
  }
  void add(Ref<Task> Next) { Pending->Items.push_back(Next.getPointer()); }
  void startDownload() { add(Ref<Task>(new Download)); }
  void handleRequest(int) { startDownload(); }

private:
  void runWorker() {
    for (;;) {
      std::unique_lock Lock(Mutex);
      NotEmpty.wait(Lock, [this] { return !Pending->Items.empty(); });
      Ref<Task> Next(Pending->Items.front());
      Pending->Items.pop_front();
      Next->run();
    }
  }
  std::mutex Mutex;
  std::condition_variable NotEmpty;
  Ref<TaskList> Pending; // expect: unbounded queue
  std::thread Worker;
};
