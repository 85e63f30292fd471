// Whether, where and how a thread gets its name in the operating system.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// Linux keeps this many bytes of a thread's name.
constexpr size_t MaxThreadNameLength = 15;

/// The call by which a thread names itself or is named through its handle, or an external call that
/// is passed the handle.
ProgramPoint findNamingCall(ConcurrencyModel &Model, const Task &Thread);
/// The String that a naming call sets, if it is always the same one.
const Node *getConstantName(ConcurrencyModel &Model, ProgramPoint NamingCall);
/// Whether code that the analysis cannot follow may name the thread.
bool mayBeNamedExternally(ConcurrencyModel &Model, const Task &Thread);
/// Whether a library pool's constructor starts threads that neither a hook nor a task names.
bool hasUnnamedWorkers(ConcurrencyModel &Model, ProgramPoint Construction);

} // namespace poolguard
