#include "runtime/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace semiaxis {

[[maybe_unused]] constexpr std::size_t kHugePage = 2097152;

void* allocate(std::size_t bytes) {
#ifdef __GLIBC__
  // glibc hands freed pages back at once until it has seen a large block freed. Faulting them in
  // again at every call would double the time of a mid-sized problem.
  [[maybe_unused]] static const bool primed = [] {
    void* volatile untouched = ::operator new(2 * kHugePage);
    ::operator delete(untouched);
    return true;
  }();
#endif
  void* memory = ::operator new(bytes);
#ifdef MADV_HUGEPAGE
  void* start = memory;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only advice: it may fail.
  }
#endif
  return memory;
}

}  // namespace semiaxis
