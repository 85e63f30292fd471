// RUN: %expect lost-task-error %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <vector>

class crew_t
{
public:
    template <typename F>
    std::future<void> submit(F &&func)
    {
        auto job = std::make_shared<std::packaged_task<void()>>(std::forward<F>(func));
        std::future<void> outcome = job->get_future();
        boost::asio::post(m_threads, [job] { (*job)(); });
        return outcome;
    }
    void join() { m_threads.join(); }

private:
    boost::asio::thread_pool m_threads{3};
};

struct till_t
{
    long counted = 0, booked = 0;
    void reconcile() const
    {
        if (counted != booked) throw std::runtime_error{"till does not balance"};
    }
};

namespace faulty {
void close_day(std::vector<till_t> const &tills)
{
    crew_t crew;
    for (auto const &till : tills) {
        crew.submit(std::bind(&till_t::reconcile, &till)); // expect
    }
    crew.join();
}
} // namespace faulty

namespace repaired {
void close_day(std::vector<till_t> const &tills)
{
    crew_t crew;
    std::vector<std::future<void>> outcomes;
    for (auto const &till : tills) {
        outcomes.push_back(crew.submit(std::bind(&till_t::reconcile, &till)));
    }
    crew.join();
    for (auto &outcome : outcomes) {
        outcome.get();
    }
}
} // namespace repaired
