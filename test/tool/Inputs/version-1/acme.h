#pragma once
#include <pthread.h>
namespace acme {
struct Future { int get(); };
struct WorkerPool { void post(void (*)()); };
void run_shared(void (*)());
// The model excludes this namespace, so the thread is not reported.
inline void start(pthread_t *id) { pthread_create(id, nullptr, [](void *) -> void * { return nullptr; }, nullptr); }
}
namespace acme_legacy {
void call_io();
}
