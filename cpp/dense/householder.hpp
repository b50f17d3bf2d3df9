#pragma once

#include <limits>

#include "kernels/simd.hpp"

namespace semiaxis {

// H = I - tau v v' maps (tail, pivot) to (0, image), with v = (tail * scale, 1).
template <class V>
struct Householder {
  V image;
  V tau;
  V scale;

  // For a matrix whose largest entry is near 1. A tail too small to square is dropped, and H = I.
  SEMIAXIS_INLINE Householder(V pivot, V squared_tail) {
    using T = typename V::Scalar;
    constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
    const V reflects = V::all(std::numeric_limits<T>::min() / (kEpsilon * kEpsilon)) < squared_tail;
    const V length =
        times_sign(sqrt(select(reflects, mul_add(pivot, pivot, squared_tail), V::all(1))), pivot);
    image = select(reflects, V::zero() - length, pivot);
    tau = reflects & ((pivot + length) / length);
    scale = reflects & (V::all(1) / (pivot + length));
  }
};

}  // namespace semiaxis
