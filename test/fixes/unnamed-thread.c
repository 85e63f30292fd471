// RUN: %apply %s -std=c99 -Wdeclaration-after-statement
#include <assert.h>
#include <pthread.h>
#include <string.h>

static int isNamed(const char *Expected);

static void *reap(void *Unused) {
  const char *Expected = "reap";
  assert(isNamed(Expected));
  return Unused;
}

// Another file could call this one directly.
void *exported(void *Unused) {
  assert(isNamed("exported"));
  return Unused;
}

int main(void) {
  pthread_t Threads[2];
  if (pthread_create(&Threads[0], NULL, reap, NULL) != 0) // safe: unnamed-thread
    return 1;
  pthread_create(&Threads[1], NULL, exported, NULL); // unsafe: unnamed-thread
  return pthread_join(Threads[0], NULL) || pthread_join(Threads[1], NULL);
}

#include <sys/prctl.h>
static int isNamed(const char *Expected) {
  char Name[16] = "";
  prctl(PR_GET_NAME, Name);
  return strcmp(Name, Expected) == 0;
}
