// RUN: %expect timeout-without-cancel %s
#include "Inputs/pools.h"
#include <atomic>
#include <iostream>
#include <sys/socket.h>
using namespace std::chrono_literals;
using Status = std::future_status;
int fetch(int);
void report(const char *, int);

int abandons(Crew &Pool, int Id) {
  auto Reply = Pool.submit([Id] { return fetch(Id); });
  if (Reply.wait_for(300ms) != Status::ready) { // expect: is not cancelled
    report("late", Id);
    std::cerr << Id;
    return -1;
  }
  return Reply.get();
}
int throws(int Id) {
  auto Reply = std::async(std::launch::async, fetch, Id);
  if (Reply.wait_for(1s) == Status::timeout) // expect: the future's destructor then waits
    throw Id;
  return Reply.get();
}
int each(Crew &Pool, const std::vector<int> &Ids) {
  std::vector<std::future<int>> Replies;
  for (int Id : Ids)
    Replies.push_back(Pool.submit([Id] { return fetch(Id); }));
  int Sum = 0;
  for (auto &Reply : Replies)
    if (Reply.wait_for(1s) == Status::ready) // expect
      Sum += Reply.get();
  return Sum;
}

int setsAFlag(Crew &Pool) {
  auto Stop = std::make_shared<std::atomic<bool>>(false);
  auto Reply = Pool.submit([Stop] { return *Stop ? 0 : fetch(1); });
  if (Reply.wait_for(1s) == Status::ready)
    return Reply.get();
  Stop->store(true);
  return -1;
}
int closesTheSocket(Crew &Pool, int Socket) {
  auto Reply = Pool.submit([Socket] { return fetch(Socket); });
  if (Reply.wait_for(1s) != Status::ready)
    shutdown(Socket, SHUT_RDWR);
  return 0;
}
struct Client {
  int call();
  void abort();
};
void abortsTheClient(Crew &Pool, std::shared_ptr<Client> Peer) {
  auto Reply = Pool.submit([Peer] { return Peer->call(); });
  if (Reply.wait_for(1s) != Status::ready)
    Peer->abort();
}
int pollsAgain(Crew &Pool) {
  auto Reply = Pool.submit([] { return fetch(1); });
  while (Reply.wait_for(1s) != Status::ready)
    report("still waiting", 1);
  return Reply.get();
}
int warnsThenWaits(Crew &Pool) {
  auto Reply = Pool.submit([] { return fetch(1); });
  if (Reply.wait_for(1s) != Status::ready)
    report("slow", 1);
  return Reply.get();
}
void keepsIt(Crew &Pool, std::vector<std::future<int>> &Late) {
  auto Reply = Pool.submit([] { return fetch(1); });
  if (Reply.wait_for(1s) != Status::ready)
    Late.push_back(std::move(Reply));
}
void waitsForAnOutsideEvent(std::future<void> Signal) { Signal.wait_for(1s); }
inline bool arrives(std::future<int> &Reply) { return Reply.wait_for(1s) == Status::ready; }
int throughAHelper(Crew &Pool, Client &Peer) {
  auto Stopped = Pool.submit([&Peer] { return Peer.call(); });
  if (!arrives(Stopped))
    Peer.abort();
  auto Reply = Pool.submit([] { return fetch(1); });
  return arrives(Reply) ? Reply.get() : 0; // expect
}
