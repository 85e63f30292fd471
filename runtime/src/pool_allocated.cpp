// Each thread keeps a few free blocks of each size, and exchanges whole batches with a central
// free list. So a block freed by a worker returns to a submitter for one lock per batch.
#include "fork_detection.hpp"
#include "spin_lock.hpp"

#include <poolguard/detail/pool_allocated.hpp>

#include <array>
#include <mutex>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define POOLGUARD_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOLGUARD_ASAN
#endif
#endif

namespace poolguard::detail {
namespace {

constexpr std::size_t size_step = 64, size_classes = 16, batch_length = 32;
constexpr std::align_val_t block_alignment{size_step}; // no two blocks share a cache line
constexpr std::size_t max_central_bytes_per_class = std::size_t{512} * 1024;
#ifdef POOLGUARD_ASAN
constexpr std::size_t max_pooled_size = 0; // reuse would hide a use after free
#else
constexpr std::size_t max_pooled_size = size_step * size_classes;
#endif

constexpr bool is_pooled(std::size_t size) { return size > 0 && size <= max_pooled_size; }

struct block {
  block *next;
  block *next_batch;
};

void free_all(block *list) noexcept {
  while (list)
    ::operator delete(std::exchange(list, list->next), block_alignment);
}

class alignas(false_sharing_range) central_free_list {
public:
  void push_batch(block *batch, std::size_t block_size) noexcept {
    std::unique_lock lock(lock_);
    if (count_ * batch_length * block_size >= max_central_bytes_per_class) {
      lock.unlock();
      free_all(batch);
      return;
    }
    ++count_;
    batch->next_batch = std::exchange(batches_, batch);
  }

  block *pop_batch() noexcept {
    const std::lock_guard lock(lock_);
    if (!batches_)
      return nullptr;
    --count_;
    return std::exchange(batches_, batches_->next_batch);
  }

private:
  spin_lock lock_;
  block *batches_ = nullptr;
  std::size_t count_ = 0;
};

struct thread_cache {
  block *freed;
  std::size_t freed_count;
  block *fetched;
};

central_free_list &get_central_free_list(std::size_t size_class) {
  return get_process_singleton<std::array<central_free_list, size_classes>>()[size_class];
}

// Trivially destructible, so that blocks can still be freed while a thread or the program exits.
thread_local std::array<thread_cache, size_classes> thread_caches;
thread_local bool is_thread_exiting;

/// Returns whether this thread may keep blocks, and arranges to free them when it ends.
bool can_cache_blocks() noexcept {
  struct thread_cache_guard {
    ~thread_cache_guard() {
      is_thread_exiting = true;
      for (thread_cache &cache : thread_caches) {
        free_all(cache.freed);
        free_all(cache.fetched);
        cache = {};
      }
    }
  };
  if (is_thread_exiting)
    return false;
  thread_local const thread_cache_guard at_thread_exit;
  return true;
}

} // namespace

void *allocate_block(std::size_t size) {
  if (!is_pooled(size))
    return ::operator new(size);
  const std::size_t index = (size - 1) / size_step;
  thread_cache &cache = thread_caches[index];
  if (cache.freed) {
    --cache.freed_count;
    return std::exchange(cache.freed, cache.freed->next);
  }
  if (!cache.fetched && can_cache_blocks())
    cache.fetched = get_central_free_list(index).pop_batch();
  if (!cache.fetched)
    return ::operator new((index + 1) * size_step, block_alignment);
  block *const first = std::exchange(cache.fetched, cache.fetched->next);
  if (cache.fetched)
    prefetch_for_writing(cache.fetched, size);
  return first;
}

void free_block(void *memory, std::size_t size) noexcept {
  if (!is_pooled(size))
    return ::operator delete(memory);
  if (!can_cache_blocks())
    return ::operator delete(memory, block_alignment);
  const std::size_t index = (size - 1) / size_step;
  thread_cache &cache = thread_caches[index];
  cache.freed = ::new (memory) block{cache.freed, nullptr};
  if (++cache.freed_count == batch_length) {
    cache.freed_count = 0;
    get_central_free_list(index).push_batch(std::exchange(cache.freed, nullptr),
                                            (index + 1) * size_step);
  }
}

} // namespace poolguard::detail
