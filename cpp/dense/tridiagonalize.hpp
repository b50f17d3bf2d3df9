// Householder reduction of a symmetric matrix to tridiagonal form:  A = Q T Q'.
//
// Rows are eliminated from the last upwards, so the part that remains always starts at column 0 and
// its vectors stay aligned. Reflector i acts on coordinates below i, and Q = H(n-1) ... H(1).
//
// Unlike LAPACK's sytrd, it has no separate pass for the rank-2 updates: they wait, and are applied
// during a later matrix-vector product, singly in the cache and in blocks beyond it.
#pragma once

#include <vector>

#include "kernels/simd.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  // beside[i] joins i and i + 1. The last is zero.

  [[nodiscard]] Index size() const { return std::ssize(diagonal); }
};

// `lower` is laid out as kernels/symmetric_product.hpp says, with its largest entry near 1.
// Afterwards the first i entries of its row i are reflector i, and `taus[i]` is its factor.
template <class T>
Tridiagonal tridiagonalize(Rows<T> lower, Index n, T* taus);

}  // namespace semiaxis
