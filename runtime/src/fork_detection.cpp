#include "fork_detection.hpp"

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

namespace poolguard::detail {

process_tag::process_tag() noexcept : generation_(current_generation.load()) {
#if __has_include(<pthread.h>)
  static pthread_once_t registration = PTHREAD_ONCE_INIT;
  pthread_once(&registration,
               [] { pthread_atfork(nullptr, nullptr, [] { ++current_generation; }); });
#endif
}

} // namespace poolguard::detail
