#include "runtime/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace semiaxis {

void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2097152;
  void* start = memory;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only advice: it may fail.
  }
#endif
  return memory;
}

}  // namespace semiaxis
