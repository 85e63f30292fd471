#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace poolguard::test {

/// Waits for `child`, and returns "exit N" or "signal N".
inline std::string wait_for_child(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child)
    return "no child";
  return WIFEXITED(status) ? "exit " + std::to_string(WEXITSTATUS(status))
                           : "signal " + std::to_string(WTERMSIG(status));
}

/// Runs `main_function` in a forked child without stderr. A hang ends in SIGALRM.
inline std::string run_in_child(const std::function<int()> &main_function) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0)
    return wait_for_child(child);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(60);
  // exit() then destroys only the child's own statics; inherited ones may join missing threads.
  on_exit([](int status, void *) { _exit(status); }, nullptr);
  _exit(std::freopen("/dev/null", "w", stderr) ? main_function() : 127);
}

inline const std::string aborted = "signal " + std::to_string(SIGABRT);

} // namespace poolguard::test
