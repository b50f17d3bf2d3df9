// The one place that includes Eigen, and maps from our matrices to its expressions.
#pragma once

// GCC 12 reports its own AVX-512 intrinsics as reading uninitialized values (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#include <type_traits>

#include "runtime/view.hpp"

namespace semiaxis {

template <class T, class Plain>
using ConstLike = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;

template <class T>
auto as_eigen(Rows<T> matrix) {
  using Plain =
      Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<ConstLike<T, Plain>, Eigen::Unaligned, Eigen::OuterStride<>>(
      matrix.data, matrix.rows, matrix.cols, Eigen::OuterStride<>(matrix.stride));
}

// Eigen's sums start at the first aligned entry. For repeatable bits, sum only memory of our own.
template <class T>
auto as_eigen(T* vector, Index size) {
  using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  return Eigen::Map<ConstLike<T, Plain>>(vector, size);
}

}  // namespace semiaxis
