#include "service_thread.hpp"

#include "scope_exit.hpp"

#include <poolguard/thread_name.hpp>

#include <thread>

namespace poolguard::detail {
namespace {

thread_local bool is_this_a_service_thread = false;

} // namespace

#if __has_include(<pthread.h>)
signal_mask::signal_mask() noexcept { pthread_sigmask(SIG_BLOCK, nullptr, &mask_); }

void signal_mask::apply_to_this_thread() const noexcept {
  pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

static void block_asynchronous_signals() noexcept {
  sigset_t blocked_signals;
  sigfillset(&blocked_signals);
  // A blocked synchronous signal would kill the process without running its crash handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked_signals, fault);
  pthread_sigmask(SIG_BLOCK, &blocked_signals, nullptr);
}
#else
signal_mask::signal_mask() noexcept = default;
void signal_mask::apply_to_this_thread() const noexcept {}
static void block_asynchronous_signals() noexcept {}
#endif

bool is_service_thread() noexcept { return is_this_a_service_thread; }

void start_service_thread(const char *name, std::function<void()> entry) {
  const scope_exit restore_mask([mask = signal_mask()] { mask.apply_to_this_thread(); });
  block_asynchronous_signals();
  std::thread([name, body = std::move(entry)] {
    name_this_thread(name);
    is_this_a_service_thread = true;
    body();
  }).detach();
}

} // namespace poolguard::detail
