// A handler waits for a reply that a later handler of the same loop would deliver.
// RUN: %expect blocking-on-event-loop %s -DFAULTY
// RUN: %tidy --config={} --checks=-*,poolguard-blocking-on-event-loop --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w %s -DFAULTY -levent -o %t.faulty
// RUN: clang++ -std=c++20 -w %s -levent -o %t.repaired
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include <event2/event.h>
#include <latch>

event_base *Loop;
std::latch HasReply(1);

void deliverReply(int, short, void *) { HasReply.count_down(); }

void finishRequest(int, short, void *) {
  if (!HasReply.try_wait())
    event_base_once(Loop, -1, EV_TIMEOUT, finishRequest, nullptr, nullptr);
}

void startRequest(int, short, void *) {
  event_base_once(Loop, -1, EV_TIMEOUT, deliverReply, nullptr, nullptr);
#ifdef FAULTY
  HasReply.wait(); // expect
#else
  event_base_once(Loop, -1, EV_TIMEOUT, finishRequest, nullptr, nullptr);
#endif
}

int main() {
  Loop = event_base_new();
  event_base_once(Loop, -1, EV_TIMEOUT, startRequest, nullptr, nullptr);
  return event_base_dispatch(Loop) < 0;
}
