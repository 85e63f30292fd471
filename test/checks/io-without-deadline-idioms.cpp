// Options and flags that reach the call through a variable.
// RUN: %expect io-without-deadline %s
#include "Inputs/pools.h"
#include <netinet/in.h>
#include <sys/socket.h>


void setsNothing(Crew &c) {
  c.post([] {
    int s = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in a{};
    connect(s, (sockaddr *)&a, sizeof a);
    char b;
    recv(s, &b, 1, 0); // expect
  });
}
void setsBothInALoop(Crew &c) {
  c.post([] {
    int s = socket(AF_INET, SOCK_STREAM, 0);
    timeval t{1, 0};
    for (int o : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(s, SOL_SOCKET, o, &t, sizeof t);
    char b;
    recv(s, &b, 1, 0);
    send(s, &b, 1, 0);
  });
}
void lim(int s, int o) {
  timeval t{1, 0};
  setsockopt(s, SOL_SOCKET, o, &t, sizeof t);
}
void setsThroughAWrapper(Crew &c) {
  c.post([] {
    int s = socket(AF_INET, SOCK_STREAM, 0);
    lim(s, SO_RCVTIMEO);
    char b;
    recv(s, &b, 1, 0);
  });
}
void flagsFromItsCaller(Crew &c, int fl) {
  c.post([fl] {
    int s = socket(AF_INET, SOCK_STREAM | fl, 0);
    char b;
    recv(s, &b, 1, 0);
  });
}
