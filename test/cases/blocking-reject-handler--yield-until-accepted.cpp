// RUN: %expect blocking-reject-handler %s
#include <atomic>
#include <functional>
#include <oneapi/tbb/concurrent_queue.h>
#include <thread>
#include <vector>

using Chore = std::function<void()>;
void score_essay(int id);

class Graders {
public:
  Graders() {
    chores_.set_capacity(64);
    for (int i = 0; i < 3; ++i)
      staff_.emplace_back([this] {
        for (Chore next; chores_.pop(next), next;) next();
      });
  }
  ~Graders() {
    for (std::size_t i = 0; i < staff_.size(); ++i) chores_.push(Chore{});
  }
  bool try_submit(const Chore& chore) { return chores_.try_push(chore); }

private:
  tbb::concurrent_bounded_queue<Chore> chores_;
  std::vector<std::jthread> staff_;
};

namespace faulty {
// The closing flag is read between essays, never while one is being refused.
void collect(Graders& graders, const std::atomic<bool>& closing) {
  for (int id = 0; !closing; ++id) {
    const Chore chore = std::bind(score_essay, id);
    while (!graders.try_submit(chore)) std::this_thread::yield(); // expect
  }
}
} // namespace faulty

namespace repaired {
std::vector<int> collect(Graders& graders, const std::atomic<bool>& closing) {
  std::vector<int> postponed;
  for (int id = 0; !closing; ++id) {
    const Chore chore = std::bind(score_essay, id);
    bool taken = graders.try_submit(chore);
    for (int attempt = 0; attempt < 3 && !taken; ++attempt) {
      std::this_thread::yield();
      taken = graders.try_submit(chore);
    }
    if (!taken) postponed.push_back(id);
  }
  return postponed;
}
} // namespace repaired
