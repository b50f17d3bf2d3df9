#pragma once

#include <cmath>

#include "kernels/vector_ops.hpp"

namespace semiaxis {

// The relative accuracy of a result in T. Entries closer than this are tied.
template <class T>
inline constexpr T kTie = std::is_same_v<T, float> ? static_cast<T>(1e-5) : static_cast<T>(1e-10);

// Makes the largest entry positive; among ties, the first. Returns the sign that it applied.
template <class T>
T orient(T* vector, Index size) {
  const T threshold = peak_magnitude(vector, size) * (1 - kTie<T>);
  for (Index i = 0; i < size; ++i) {
    if (std::abs(vector[i]) >= threshold) {
      if (vector[i] >= 0) break;
      for (Index j = 0; j < size; ++j) vector[j] = 0 - vector[j];  // Unlike -x, never gives -0.
      return -1;
    }
  }
  return 1;
}

}  // namespace semiaxis
