// Places orders faster than their receipts can be sent, and prints the memory in use.
//
// usage: orders [COUNT]

#include "order_service.h"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <sys/resource.h>

namespace {

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

} // namespace

int main(int argc, char **argv) {
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1000;
  OrderService service;
  int failed = 0;
  for (int id = 1; id <= count; ++id) {
    try {
      service.place({id, id % 500, 2});
    } catch (const std::exception &) {
      ++failed;
    }
    if (id % 200 == 0)
      std::printf("%d orders, %d failed, %ld MiB\n", id, failed, peak_mebibytes());
  }
  std::fflush(stdout);
  std::_Exit(EXIT_SUCCESS); // Sending the whole backlog could take minutes.
}
