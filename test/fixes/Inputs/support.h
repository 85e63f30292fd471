// What the fixed programs check themselves with.

#pragma once

#include <cassert>
#include <stdlib.h>
#include <string>
#include <sys/prctl.h>
#include <unistd.h>

/// Blocks tasks until it is opened. The analysis cannot see that, so no hazard arises from it.
struct Gate {
  Gate() {
    if (pipe(Ends) != 0)
      abort();
  }
  void pass() const {
    char Byte;
    static_cast<void>(!Read(Ends[0], &Byte, 1));
  }
  void open() const { close(Ends[1]); }

  int Ends[2];
  ssize_t (*volatile Read)(int, void *, size_t) = read;
};

inline std::string threadName() {
  char Name[16] = {};
  prctl(PR_GET_NAME, Name);
  return Name;
}

inline bool threadNameHas(const char *Part) { return threadName().find(Part) != std::string::npos; }

template <class Error, class Action> bool throws(Action Act) {
  try {
    Act();
  } catch (const Error &) {
    return true;
  }
  return false;
}
