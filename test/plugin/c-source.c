// RUN: %expect all %s
#include <pthread.h>
int more(void);
static void *serve(void *Unused) {
  while (more()) {}
  return Unused;
}
int start(pthread_t *Id) { return pthread_create(Id, 0, serve, 0); } // expect: thread has no name
