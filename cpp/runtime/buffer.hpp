#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <new>

#include "runtime/index.hpp"

namespace semiaxis {

inline constexpr Index kCacheLine = 64;

// Elements in an array, or along an axis. Sums and small multiples of such sizes cannot overflow.
inline constexpr Index kLargestSize =
    std::numeric_limits<Index>::max() / (sizeof(Index) > 4 ? 4096 : 64);

// Large blocks get huge pages where the system has them, which saves page faults and TLB misses.
void* allocate(std::size_t bytes);

// An array that starts on a cache line, so that neither speed nor rounding depends on the address.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { reserve(size); }
  Buffer(Index size, T value) : Buffer(size) { std::fill_n(data_, size, value); }

  // Makes room for `size` elements. Growing discards the contents.
  T* reserve(Index size) {
    if (size > capacity_ || (size > 0 && storage_ == nullptr)) {
      if (size > kLargestSize) throw std::bad_alloc();
      // Aligned by hand: aligned operator new is several times slower for small sizes.
      const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
      std::size_t space = bytes + kCacheLine;
      storage_.reset(allocate(space));
      void* start = storage_.get();
      data_ = static_cast<T*>(std::align(kCacheLine, bytes, start, space));
      capacity_ = size;
    }
    return data_;
  }

  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  struct Release {
    void operator()(void* memory) const { ::operator delete(memory); }
  };

  std::unique_ptr<void, Release> storage_;
  T* data_ = nullptr;
  Index capacity_ = 0;
};

}  // namespace semiaxis
