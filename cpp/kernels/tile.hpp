// The microkernel of every matrix product: a tile of sums that stays in registers.
#pragma once

#include <array>

#include "kernels/tuning.hpp"

namespace semiaxis {

template <class T, Index kRows, Index kVectors>
using Tile = std::array<std::array<Vec<T>, kVectors>, kRows>;

// tile[i][v] = sum over k in `depth` of left(i, k) * right(k, v), a scalar times a vector.
template <class T, Index kRows, Index kVectors, class Left, class Right>
SEMIAXIS_INLINE Tile<T, kRows, kVectors> multiply_tile(Range depth, const Left& left,
                                                       const Right& right) {
  Tile<T, kRows, kVectors> tile;
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kRows; ++i) {
    SEMIAXIS_UNROLL
    for (Index v = 0; v < kVectors; ++v) tile[i][v] = Vec<T>::zero();
  }
  for (Index k = depth.start; k < depth.end(); ++k) {
    std::array<Vec<T>, kVectors> row;
    SEMIAXIS_UNROLL
    for (Index v = 0; v < kVectors; ++v) row[v] = right(k, v);
    SEMIAXIS_UNROLL
    for (Index i = 0; i < kRows; ++i) {
      const Vec<T> factor = Vec<T>::all(left(i, k));
      SEMIAXIS_UNROLL
      for (Index v = 0; v < kVectors; ++v) tile[i][v] = mul_add(factor, row[v], tile[i][v]);
    }
  }
  return tile;
}

// Calls `kernel<kRows, kVectors>()` for the smallest compiled tile that covers the given one.
template <Index kRows = tuning::kTileRows, Index kVectors = tuning::kTileVectors, class Kernel>
SEMIAXIS_INLINE void with_tile_shape(Index rows, Index vectors, const Kernel& kernel) {
  if constexpr (kVectors > 1 && kRows == tuning::kTileRows) {
    if (vectors < kVectors) return with_tile_shape<kRows, kVectors - 1>(rows, vectors, kernel);
  }
  if constexpr (kRows > 2) {
    if (rows <= kRows / 2) return with_tile_shape<kRows / 2, kVectors>(rows, vectors, kernel);
  }
  kernel.template operator()<kRows, kVectors>();
}

}  // namespace semiaxis
