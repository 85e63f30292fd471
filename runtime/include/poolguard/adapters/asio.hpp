// The replacement for asio::thread_pool, and async_submit() for standalone Asio.
#pragma once

#include <poolguard/detail/asio_pool.hpp>
#include <poolguard/detail/async_submit.hpp>

#include <asio/associated_cancellation_slot.hpp>
#include <asio/detail/executor_function.hpp>
#include <asio/detail/thread_context.hpp>
#include <asio/error.hpp>
#include <asio/execution.hpp>
#include <asio/execution_context.hpp>
#include <asio/post.hpp>
#include <asio/system_error.hpp>
#include <asio/system_executor.hpp>

#include <utility>

namespace poolguard {
namespace detail {

struct asio_names {
  using execution_context = ::asio::execution_context;
  using context = ::asio::execution::context_t;
  using blocking = ::asio::execution::blocking_t;
  using outstanding_work = ::asio::execution::outstanding_work_t;
  using erased_handler = ::asio::detail::executor_function;
  using thread_context = ::asio::detail::thread_context;
  using cancellation_type = ::asio::cancellation_type;
  using system_error = ::asio::system_error;
  template <class Handler>
  using executor_of = ::asio::associated_executor<Handler, ::asio::system_executor>;
  template <class Handler>
  using cancellation_slot_of = ::asio::associated_cancellation_slot<Handler>;

  static constexpr auto operation_aborted = ::asio::error::operation_aborted;
  static constexpr const auto &prefer = ::asio::prefer;
  static constexpr const auto &query = ::asio::query;

  template <class Service> static Service &use_service(execution_context &owner) {
    return ::asio::use_service<Service>(owner);
  }
  template <class Executor, class F> static void post(const Executor &executor, F function) {
    ::asio::post(executor, std::move(function));
  }
};

} // namespace detail

using asio_thread_pool = detail::asio_pool<detail::asio_names>;

// Named, so that code which includes both Asio headers can select one.
inline namespace with_asio {

/// Runs `function` on `pool`, and completes with `(std::exception_ptr, result)` on the handler's
/// executor. It never blocks. See docs/runtime/async.md.
template <class F, class Token>
auto async_submit(thread_pool &pool, deadline limit, F &&function, Token &&token) {
  return ::asio::async_initiate<Token, detail::async_signature_t<F>>(
      detail::async_submit_initiation<detail::asio_names>{&pool, limit}, token,
      std::decay_t<F>(std::forward<F>(function)));
}

template <class F, class Token> auto async_submit(thread_pool &pool, F &&function, Token &&token) {
  return with_asio::async_submit(pool, deadline(), std::forward<F>(function),
                                 std::forward<Token>(token));
}

} // namespace with_asio
} // namespace poolguard
