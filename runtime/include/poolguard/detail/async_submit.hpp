// async_submit(), written once for Boost.Asio and standalone Asio. `Asio` names the library's types
// and functions; see adapters/asio.hpp.
#pragma once

#include <poolguard/detail/async_operations.hpp>
#include <poolguard/detail/completion_scope.hpp>
#include <poolguard/thread_pool.hpp>

#include <exception>
#include <memory>
#include <optional>
#include <system_error>
#include <type_traits>
#include <utility>

namespace poolguard::detail {

/// A handler needs a value even with an error, so one that has no default is wrapped.
template <class T>
using async_value_t =
    std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<stored_t<T>>>;

template <class T> struct async_signature {
  using type = void(std::exception_ptr, async_value_t<T>);
};
template <> struct async_signature<void> {
  using type = void(std::exception_ptr);
};

template <class F> using async_signature_t = typename async_signature<result_t<F>>::type;

/// Returns the handler's executor, which has outstanding work while the result exists.
template <class Asio, class Handler> auto make_tracked_executor(const Handler &handler) {
  return Asio::prefer(Asio::template executor_of<Handler>::get(handler),
                      Asio::outstanding_work::tracked);
}

/// Abandons the operations of an execution context when that is destroyed.
template <class Asio> class async_submit_service final : public Asio::execution_context::service {
public:
  static inline typename Asio::execution_context::id id;

  explicit async_submit_service(typename Asio::execution_context &context)
      : Asio::execution_context::service(context) {}

  const std::shared_ptr<async_operations> operations = std::make_shared<async_operations>();

private:
  void shutdown() override { operations->shut_down(); }
};

/// Returns null if `executor` has no execution context.
template <class Asio, class Executor>
std::shared_ptr<async_operations> find_operations([[maybe_unused]] const Executor &executor) {
  using context = typename Asio::context;
  if constexpr (std::is_invocable_v<decltype(Asio::query), const Executor &, context>)
    return Asio::template use_service<async_submit_service<Asio>>(Asio::query(executor, context()))
        .operations;
  else
    return nullptr;
}

/// Runs on the handler's executor, and calls the handler with the outcome.
template <class Asio, class T, class Handler> struct async_completion {
  using executor_type = decltype(make_tracked_executor<Asio>(std::declval<Handler &>()));

  [[nodiscard]] auto get_cancellation_slot() const {
    return Asio::template cancellation_slot_of<Handler>::get(handler);
  }

  void operator()() {
    if (auto slot = get_cancellation_slot(); slot.is_connected())
      slot.clear();
    if (result.valid()) {
      task_state &state = future_access::get_state(result);
      error = state.was_cancelled_on_request()
                  ? std::make_exception_ptr(typename Asio::system_error(Asio::operation_aborted))
                  : state.take_error();
    }
    if constexpr (std::is_void_v<T>) {
      result = {};
      std::move(handler)(std::move(error));
    } else {
      async_value_t<T> value =
          error ? async_value_t<T>() : async_value_t<T>(future_access::take(result));
      result = {};
      std::move(handler)(std::move(error), std::move(value));
    }
  }

  executor_type executor;
  Handler handler;
  future<T> result{};
  std::exception_ptr error{};
};

template <class Asio, class T, class Handler>
void post_completion(async_completion<Asio, T, Handler> completion) {
  const auto executor = completion.executor;
  const completion_scope scope;
  Asio::post(executor, [moved = std::move(completion)]() mutable { moved(); });
}

/// Owns itself from start() until the task's outcome is known.
template <class Asio, class T, class Handler>
class async_operation final : task_observer, async_operations::operation, public pool_allocated {
public:
  explicit async_operation(async_completion<Asio, T, Handler> completion)
      : operations_(find_operations<Asio>(completion.executor)),
        completion_(std::move(completion)) {}

  void start() {
    task_state &state = future_access::get_state(completion_->result);
    state_ = state.add_reference();
    if (auto slot = completion_->get_cancellation_slot(); slot.is_connected())
      slot.assign([cancelled = state.add_reference()](typename Asio::cancellation_type type) {
        using types = typename Asio::cancellation_type;
        if ((type & (types::terminal | types::partial)) != types::none)
          cancelled->cancel();
        else if ((type & types::total) != types::none)
          cancelled->cancel_if_unstarted();
      });
    if (operations_ && !operations_->add(*this))
      state.cancel();
    try {
      if (observe(state, trigger::on_outcome))
        return;
    } catch (const std::system_error &) { // no timer thread, so the deadline cannot be enforced
      state.cancel_as(completion_status::timed_out);
      if (observe(state, trigger::on_end))
        return;
    }
    on_complete();
  }

private:
  void on_complete() noexcept override {
    const std::unique_ptr<async_operation> self(this);
    if (operations_ && !operations_->begin_completion(*this))
      return;
    post_completion(std::move(*completion_));
    completion_.reset();
    if (operations_)
      operations_->end_completion();
  }

  task abandon() override {
    task cancel_operation(
        [completion = std::move(*completion_)]() mutable { completion.result.cancel(); });
    completion_.reset();
    return cancel_operation;
  }

  std::shared_ptr<async_operations> operations_;
  task_state::reference state_;
  std::optional<async_completion<Asio, T, Handler>> completion_;
};

template <class Asio> struct async_submit_initiation {
  thread_pool *pool;
  deadline limit;

  template <class Handler, class F> void operator()(Handler &&handler, F &&function) const {
    using result_type = result_t<F>;
    using handler_type = std::decay_t<Handler>;
    async_completion<Asio, result_type, handler_type> completion{
        make_tracked_executor<Asio>(handler), std::forward<Handler>(handler)};
    try {
      completion.result =
          pool_access::submit(*pool, admission::non_blocking, limit, std::forward<F>(function));
    } catch (...) {
      completion.error = std::current_exception();
    }
    if (completion.error || future_access::get_state(completion.result).spin_until_ready())
      post_completion(std::move(completion));
    else
      (new async_operation<Asio, result_type, handler_type>(std::move(completion)))->start();
  }
};

} // namespace poolguard::detail
