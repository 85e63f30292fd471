// RUN: %expect untimed-wait %s
#include <chrono>
#include <future>
#include <sstream>
#include <stdexcept>
#include <string>

struct spindle_link {
    std::future<std::string> transmit(std::string line);

    template <typename... Words>
    std::future<std::string> ask_async(const std::string& verb, Words... words) {
        std::ostringstream line;
        line << verb;
        ((line << ' ' << words), ...);
        return transmit(line.str());
    }
};

namespace faulty {
struct lathe : spindle_link {
    template <typename... Words>
    std::string ask(const std::string& verb, Words... words) {
        auto reply = ask_async(verb, words...);
        reply.wait(); // expect
        // The reply has arrived by this point.
        return reply.get();
    }
};

std::string warm_up(lathe& machine) {
    machine.ask("rpm", 400);
    return machine.ask("move", 1.5, 2.5);
}
}

namespace repaired {
struct lathe : spindle_link {
    std::chrono::milliseconds patience{750};

    template <typename... Words>
    std::string ask(const std::string& verb, Words... words) {
        auto reply = ask_async(verb, words...);
        const auto state = reply.wait_for(patience);
        if (state != std::future_status::ready)
            throw std::runtime_error("lathe silent after " + verb);
        return reply.get();
    }
};

std::string warm_up(lathe& machine) {
    machine.ask("rpm", 400);
    return machine.ask("move", 1.5, 2.5);
}
}
