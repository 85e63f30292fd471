// RUN: %expect unnamed-thread %s
#include <atomic>
#include <functional>
#include <pthread.h>
#include <string>
#include <thread>

namespace faulty {
class tank_service {
public:
    explicit tank_service(std::string label) : label_{std::move(label)} {}
    virtual ~tank_service() = default;
    void begin() {
        runner_ = std::thread{std::bind(&tank_service::cycle, this)}; // expect
    }
    void end() { live_ = false; runner_.join(); }

protected:
    virtual void tick() = 0;

private:
    void cycle() { while (live_) tick(); }
    std::string label_;
    std::atomic<bool> live_{true};
    std::thread runner_;
};

struct aerator final : tank_service {
    aerator() : tank_service{"aerator"} {}
    void tick() override { ++bubbles; }
    long bubbles = 0;
};
}

namespace repaired {
class tank_service {
public:
    explicit tank_service(std::string label) : label_{std::move(label)} {}
    virtual ~tank_service() = default;
    void begin() {
        runner_ = std::thread{std::bind(&tank_service::cycle, this)};
    }
    void end() { live_ = false; runner_.join(); }

protected:
    virtual void tick() = 0;

private:
    void announce() const { pthread_setname_np(pthread_self(), label_.substr(0, 15).c_str()); }
    void cycle() {
        announce();
        while (live_) tick();
    }
    std::string label_;
    std::atomic<bool> live_{true};
    std::thread runner_;
};

struct aerator final : tank_service {
    aerator() : tank_service{"aerator"} {}
    void tick() override { ++bubbles; }
    long bubbles = 0;
};
}
