#pragma once

#include "scope_exit.hpp"

#include <poolguard/context.hpp>

#include <memory>
#include <vector>

namespace poolguard::detail {

/// Copies this thread's values into a linked list.
inline std::unique_ptr<captured_context>
capture_context(const std::vector<context_carrier> &carriers) {
  std::unique_ptr<captured_context> first;
  std::unique_ptr<captured_context> *last = &first;
  for (const context_carrier &capture : carriers) {
    *last = capture();
    last = &(*last)->next;
  }
  return first;
}

/// Calls `action` with the values of `context`, which may be null, set on this thread.
template <class Action> void call_in_context(captured_context *context, const Action &action) {
  if (!context)
    return action();
  context->exchange();
  const scope_exit restore([context] { context->exchange(); });
  call_in_context(context->next.get(), action);
}

} // namespace poolguard::detail
