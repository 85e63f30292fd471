#include "backends.h"

#include <chrono>
#include <thread>

using namespace std::chrono_literals;

int units_in_stock(int item) {
  std::this_thread::sleep_for(100us);
  return 100 + item % 7;
}

void store_audit_entry(int) { std::this_thread::sleep_for(100us); }

void send_mail(const std::string &message) {
  if (!message.empty())
    std::this_thread::sleep_for(20ms);
}
