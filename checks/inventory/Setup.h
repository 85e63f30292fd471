// How a pool or a thread is set up: its size, its bound, its policy and its threads' name.

#pragma once

#include "inventory/Instances.h"

namespace poolguard {

/// Sets PoolInstance::BoundWithoutCapacity from the producers that unbounded-queue would find.
void markUnboundedInstances(ConcurrencyModel &Model, PoolInstances &Pools, const Options &Settings);

void describeSetup(ConcurrencyModel &Model, const PoolInstance &Instance, ExecutorInfo &Result);
void describeSetup(ConcurrencyModel &Model, const Task &Thread, ExecutorInfo &Result);

} // namespace poolguard
