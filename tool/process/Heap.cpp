#include "process/Heap.h"
#include "llvm/Support/Alignment.h"
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace poolguard {

void preferHugePages() {
  constexpr int HugePage = 2 << 20, Stretch = 64 << 20;
  mallopt(M_TOP_PAD, Stretch);
  mallopt(M_MMAP_THRESHOLD, Stretch / 2);
  // This makes the heap grow by the stretch, which stays when it is freed.
  void *volatile First = std::malloc(HugePage);
  char *Start = static_cast<char *>(First);
  Start += llvm::offsetToAlignedAddr(Start, llvm::Align(HugePage));
  madvise(Start, Stretch - HugePage, MADV_HUGEPAGE);
  std::free(First);
}

} // namespace poolguard
