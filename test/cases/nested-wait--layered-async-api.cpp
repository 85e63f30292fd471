// RUN: %expect nested-wait %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <future>
#include <vector>

inline boost::asio::thread_pool& appPool()
{
    static boost::asio::thread_pool pool(2);
    return pool;
}

using Heights = std::vector<double>;

class TideTable
{
public:
    Heights computeDay(int day) const { return Heights(24, day * 0.1); }
    std::future<Heights> day(int n) const
    {
        return boost::asio::post(appPool(), boost::asio::use_future([this, n] { return computeDay(n); }));
    }
};

namespace faulty
{
class HarbourView
{
public:
    std::future<double> noonHeight(int n) const
    {
        auto task = [this, n] {
            const Heights heights = _table.day(n).get(); // expect
            return heights[12];
        };
        return boost::asio::post(appPool(), boost::asio::use_future(task));
    }

private:
    TideTable _table;
};
double today(const HarbourView& view) { return view.noonHeight(0).get(); }
}

namespace repaired
{
class HarbourView
{
public:
    std::future<double> noonHeight(int n) const
    {
        auto task = [this, n] {
            const Heights heights = _table.computeDay(n);
            return heights[12];
        };
        return boost::asio::post(appPool(), boost::asio::use_future(task));
    }

private:
    TideTable _table;
};
double today(const HarbourView& view) { return view.noonHeight(0).get(); }
}
