// Names that show in top, gdb and core dumps. Compiles as C++11 and needs no linking.
//
//   poolguard::name_this_thread("flusher");                  // from inside
//   poolguard::name_thread(workers.back(), "indexer", i);    // through a handle: indexer-3
//   std::thread t(poolguard::named("flusher", &log::flush), this);
//
// Each returns whether the name was set. Outside Linux they do nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#ifdef __linux__
#include <pthread.h>
#endif

namespace poolguard {

/// Fits `name` into the 15 bytes that Linux keeps. A trailing number survives, with the separator
/// before it, and no UTF-8 character is cut in half.
inline std::string shorten_thread_name(const std::string &name) {
  const std::size_t limit = 15;
  if (name.size() <= limit)
    return name;
  std::size_t suffix = name.find_last_not_of("0123456789") + 1;
  if (suffix != 0 && suffix != name.size() &&
      std::string("-_#:/. ").find(name[suffix - 1]) != std::string::npos)
    --suffix;
  if (name.size() - suffix >= limit)
    return name.substr(name.size() - limit);
  std::size_t kept = limit - (name.size() - suffix);
  while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80U)
    --kept;
  return name.substr(0, kept) + name.substr(suffix);
}

#ifdef __linux__
inline bool name_thread(pthread_t thread, const std::string &name) {
  return thread != pthread_t() &&
         pthread_setname_np(thread, shorten_thread_name(name).c_str()) == 0;
}

inline bool name_this_thread(const std::string &name) { return name_thread(pthread_self(), name); }
#else
inline bool name_this_thread(const std::string &) { return false; }
#endif

/// Names a std::thread, std::jthread, boost::thread or anything else with a native_handle().
template <class Thread>
auto name_thread(Thread &thread, const std::string &name)
    -> decltype(void(thread.native_handle()), bool()) {
#ifdef __linux__
  return poolguard::name_thread(thread.native_handle(), name);
#else
  return (void)thread, (void)name, false;
#endif
}

template <class Thread, class Number>
bool name_thread(Thread &&thread, const std::string &name, Number number) {
  return poolguard::name_thread(thread, name + '-' + std::to_string(number));
}

template <class Number> bool name_this_thread(const std::string &name, Number number) {
  return name_this_thread(name + '-' + std::to_string(number));
}

namespace detail {

template <class Function> struct named_function {
  std::string name;
  Function function;

  // std::ref calls member pointers too, as std::thread does.
  template <class... Args>
  auto operator()(Args &&...args)
      -> decltype(std::ref(std::declval<Function &>())(std::forward<Args>(args)...)) {
    name_this_thread(name);
    return std::ref(function)(std::forward<Args>(args)...);
  }
};

} // namespace detail

/// Wraps a thread's entry function so that it first names the thread that calls it.
template <class Function>
detail::named_function<typename std::decay<Function>::type> named(std::string name,
                                                                  Function &&function) {
  return {std::move(name), std::forward<Function>(function)};
}

} // namespace poolguard
