// The replacement for boost::asio::thread_pool, and async_submit() for Boost.Asio.
#pragma once

#include <poolguard/detail/asio_pool.hpp>
#include <poolguard/detail/async_submit.hpp>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/detail/executor_function.hpp>
#include <boost/asio/detail/thread_context.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/system/system_error.hpp>

#include <utility>

namespace poolguard {
namespace detail {

struct boost_asio_names {
  using execution_context = ::boost::asio::execution_context;
  using context = ::boost::asio::execution::context_t;
  using blocking = ::boost::asio::execution::blocking_t;
  using outstanding_work = ::boost::asio::execution::outstanding_work_t;
  using erased_handler = ::boost::asio::detail::executor_function;
  using thread_context = ::boost::asio::detail::thread_context;
  using cancellation_type = ::boost::asio::cancellation_type;
  using system_error = ::boost::system::system_error;
  template <class Handler>
  using executor_of = ::boost::asio::associated_executor<Handler, ::boost::asio::system_executor>;
  template <class Handler>
  using cancellation_slot_of = ::boost::asio::associated_cancellation_slot<Handler>;

  static constexpr auto operation_aborted = ::boost::asio::error::operation_aborted;
  static constexpr const auto &prefer = ::boost::asio::prefer;
  static constexpr const auto &query = ::boost::asio::query;

  template <class Service> static Service &use_service(execution_context &owner) {
    return ::boost::asio::use_service<Service>(owner);
  }
  template <class Executor, class F> static void post(const Executor &executor, F function) {
    ::boost::asio::post(executor, std::move(function));
  }
};

} // namespace detail

using boost_asio_thread_pool = detail::asio_pool<detail::boost_asio_names>;

// Named, so that code which includes both Asio headers can select one.
inline namespace with_boost_asio {

/// Runs `function` on `pool`, and completes with `(std::exception_ptr, result)` on the handler's
/// executor. It never blocks. See docs/runtime/async.md.
template <class F, class Token>
auto async_submit(thread_pool &pool, deadline limit, F &&function, Token &&token) {
  return ::boost::asio::async_initiate<Token, detail::async_signature_t<F>>(
      detail::async_submit_initiation<detail::boost_asio_names>{&pool, limit}, token,
      std::decay_t<F>(std::forward<F>(function)));
}

template <class F, class Token> auto async_submit(thread_pool &pool, F &&function, Token &&token) {
  return with_boost_asio::async_submit(pool, deadline(), std::forward<F>(function),
                                       std::forward<Token>(token));
}

} // namespace with_boost_asio
} // namespace poolguard
