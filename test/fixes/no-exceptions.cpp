// Hazard: the file's flags rule out anything that throws.
// RUN: %apply %s -std=c++11 -fno-exceptions
#include <future>

int wait(std::future<int> Result) {
  return Result.get(); // unfixed: untimed-wait
}

template <class F> static std::thread spawn(F Function) {
  return std::thread(Function); // safe: unnamed-thread
}

int main() {
  spawn([] {}).join();
}
