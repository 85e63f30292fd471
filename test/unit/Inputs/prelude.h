// Precompiled for MetamorphicTest.cpp: the headers that its inputs share, and the unrelated code
// that it adds to them.

#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <poolguard/thread_pool.hpp>
#include <queue>
#include <set>
#include <thread>
#include <vector>

namespace unrelated {

inline std::mutex Mutex;
inline std::vector<int> Numbers;
inline int *Buffer;
inline int Count;

inline void compute() noexcept {
  static poolguard::thread_pool Pool({"unrelated", 2, 16, poolguard::when_full::reject()});
  Pool.post([] {});
}

} // namespace unrelated
