// The peer never answers, and the worker never comes back.
// RUN: %expect io-without-deadline %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-io-without-deadline --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <netinet/in.h>
#include <sys/socket.h>

int main() {
  Crew Pool(1);
  Pool.post([] {
    // Nothing is ever sent to this loopback port.
    int Socket = socket(AF_INET, SOCK_DGRAM, 0);
    sockaddr_in Address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    bind(Socket, reinterpret_cast<sockaddr *>(&Address), sizeof Address);
    timeval Limit{.tv_usec = 1000};
#ifdef FAULTY
    setsockopt(Socket, SOL_SOCKET, SO_SNDTIMEO, &Limit, sizeof Limit);
#else
    setsockopt(Socket, SOL_SOCKET, SO_RCVTIMEO, &Limit, sizeof Limit);
#endif
    char Reply;
    recv(Socket, &Reply, 1, 0); // expect
  });
}
