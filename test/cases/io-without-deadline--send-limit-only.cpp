// RUN: %expect io-without-deadline %s
#include <Poco/Runnable.h>
#include <Poco/ThreadPool.h>
#include <string>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

struct gate_address { sockaddr_storage where; socklen_t length; };

namespace faulty {
    inline bool exchange(const gate_address& gate, const std::string& plate, time_t limit_s) {
        const int fd = socket(gate.where.ss_family, SOCK_STREAM, 0);
        if (fd < 0) return false;
        const timeval limit{limit_s, 0};
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
        char verdict = 0;
        if (connect(fd, reinterpret_cast<const sockaddr*>(&gate.where), gate.length) == 0 &&
            send(fd, plate.data(), plate.size(), MSG_NOSIGNAL) > 0) {
            recv(fd, &verdict, 1, 0); // expect
        }
        close(fd);
        return verdict == 'y';
    }

    struct barrier_query : Poco::Runnable {
        gate_address gate;
        std::string plate;
        bool opened = false;
        void run() override { opened = exchange(gate, plate, 5); }
    };
    void car_arrived(Poco::ThreadPool& pool, barrier_query& query) { pool.start(query); }
}

namespace repaired {
    inline bool exchange(const gate_address& gate, const std::string& plate, time_t limit_s) {
        const int fd = socket(gate.where.ss_family, SOCK_STREAM, 0);
        if (fd < 0) return false;
        const timeval limit{limit_s, 0};
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        char verdict = 0;
        if (connect(fd, reinterpret_cast<const sockaddr*>(&gate.where), gate.length) == 0 &&
            send(fd, plate.data(), plate.size(), MSG_NOSIGNAL) > 0) {
            recv(fd, &verdict, 1, 0);
        }
        close(fd);
        return verdict == 'y';
    }

    struct barrier_query : Poco::Runnable {
        gate_address gate;
        std::string plate;
        bool opened = false;
        void run() override { opened = exchange(gate, plate, 5); }
    };
    void car_arrived(Poco::ThreadPool& pool, barrier_query& query) { pool.start(query); }
}
