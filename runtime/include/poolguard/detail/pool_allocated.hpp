#pragma once

#include <cstddef>
#include <new>

namespace poolguard::detail {

void *allocate_block(std::size_t size);
void free_block(void *block, std::size_t size) noexcept;

/// Base of objects that one thread makes and another destroys, which is malloc's slowest case.
/// Their memory is reused through bounded free lists instead.
struct pool_allocated {
  static void *operator new(std::size_t size) { return allocate_block(size); }
  static void operator delete(void *block, std::size_t size) noexcept { free_block(block, size); }

  static void *operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void *block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

} // namespace poolguard::detail
