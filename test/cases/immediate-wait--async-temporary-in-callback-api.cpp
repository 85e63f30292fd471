// RUN: %expect immediate-wait %s
#include <functional>
#include <future>
#include <string>
#include <vector>

using OnRoute = std::function<void(std::vector<std::string>)>;
std::vector<std::string> search_timetable(const std::string &from, const std::string &to);

namespace faulty {
class JourneyPlanner {
  public:
    // Meant to return at once and call back later.
    void plan(std::string from, std::string to, OnRoute done) {
        std::async(std::launch::async, [from, to, done]() { // expect
            done(search_timetable(from, to));
        });
    }

    void warm_cache(std::string hub) {
        (void)std::async(std::launch::async, search_timetable, hub, hub); // expect
    }
};
} // namespace faulty

namespace repaired {
class JourneyPlanner {
  public:
    void plan(std::string from, std::string to, OnRoute done) {
        searches_.push_back(std::async(std::launch::async, [from, to, done]() {
            done(search_timetable(from, to));
        }));
    }

    void warm_cache(std::string hub) {
        warming_ = std::async(std::launch::async, search_timetable, hub, hub);
    }

    void finish() {
        for (auto &search : searches_) search.get();
        searches_.clear();
        if (warming_.valid()) warming_.get();
    }

  private:
    std::vector<std::future<void>> searches_;
    std::future<std::vector<std::string>> warming_;
};
} // namespace repaired
