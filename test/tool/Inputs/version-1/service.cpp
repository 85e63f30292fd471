#include "acme.h"
namespace shop {
struct Orders {
  acme::WorkerPool workers;
  void handle(int) { workers.post([] {}); }
  int operator()(acme::Future total) { return total.get(); }
  operator bool() { return pending.get(); }
  acme::Future pending;
};
}
template <class T> int add_totals(T &first, bool is_odd) { return is_odd ? first.get() : first.get(); }
int sum(acme::Future total) { return add_totals(total, total.get() % 2); }
void refresh() { acme::run_shared([] { acme_legacy::call_io(); }); }
static void start(pthread_t *id) {
  pthread_create(id, /* attributes */ nullptr,
                 [](void *) -> void * { return const_cast<char *>(R"(a
b)"); }, nullptr);
}
