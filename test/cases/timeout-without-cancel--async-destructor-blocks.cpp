// RUN: %expect timeout-without-cancel %s
#include <chrono>
#include <cstdio>
#include <future>
#include <stop_token>

struct Shutter
{
    bool isClosed() const;
    void stepMotor();

    void close() { while (!isClosed()) stepMotor(); }
    void closeUnless(std::stop_token giveUp)
    {
        while (!giveUp.stop_requested() && !isClosed()) stepMotor();
    }
};

namespace faulty {
void LockUpShop(Shutter& shutter, unsigned limitMs)
{
    auto closing = std::async(std::launch::async, &Shutter::close, &shutter);
    if (closing.wait_for(std::chrono::milliseconds(limitMs)) == std::future_status::timeout) { // expect
        std::fprintf(stderr, "shutter still open after %u ms\n", limitMs);
    }
    // Leaving the scope waits for the motor, however long it takes.
}
}

namespace repaired {
void LockUpShop(Shutter& shutter, unsigned limitMs)
{
    std::stop_source giveUp;
    auto closing = std::async(std::launch::async, &Shutter::closeUnless, &shutter, giveUp.get_token());
    if (closing.wait_for(std::chrono::milliseconds(limitMs)) == std::future_status::timeout) {
        giveUp.request_stop();
        std::fprintf(stderr, "shutter still open after %u ms\n", limitMs);
    }
}
}
