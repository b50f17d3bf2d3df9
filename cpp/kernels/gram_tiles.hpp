// The loops of a Gram matrix around the microkernel, for any kind of product.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/gram.hpp"
#include "kernels/read_ahead.hpp"
#include "kernels/tile.hpp"

namespace semiaxis {

template <class T>
struct GramTile {
  const Panel<T>& left;
  const Panel<T>& right;
  Index row;
  Index strip;
  Rows<double> sums;
  ReadAhead& read_ahead;
  T* total;  // Room for one tile.
};

// Sums `Product::kRun` steps in registers, those runs in T, and their total in double.
// `scaled(i, v, total)` gives what is added there.
template <class Product, Index kRows, Index kVectors, class T, class Scaled>
SEMIAXIS_INLINE void add_gram_tile(const GramTile<T>& tile, const Scaled& scaled) {
  constexpr Index kWidth = kLanes<T>;
  const T* left = tile.left.strips.at(0, tile.row / kWidth) + tile.row % kWidth;
  const T* right = tile.right.strips.at(0, tile.strip);
  const Index strip_stride = tile.left.strips.strip_stride;
  const Index depth = tile.left.rows;
  double* sums = tile.sums[tile.row] + tile.strip * kWidth;
  const Index sums_stride = tile.sums.stride;
  T* total = tile.total;
  const auto left_at = [=](Index i, Index k) {
    return left[i / kWidth * strip_stride + k * kWidth + i % kWidth];
  };
  const auto right_at = [=](Index k, Index v) {
    return Vec<T>::load(right + v * strip_stride + k * kWidth);
  };
  for (Index first = 0; first < depth; first += Product::kRun) {
    const Range run = Range{0, depth}.part(first, Product::kRun);
    multiply_tile<T, kRows, kVectors, Product>(
        run, left_at, right_at, tile.read_ahead, [&](Index i, Index v, Vec<T> sum) {
          T* earlier = total + (i * kVectors + v) * kWidth;
          if (first > 0) sum = sum + Vec<T>::load(earlier);
          if (run.end() < depth) {
            sum.store(earlier);
          } else {
            add_to_doubles(scaled(i, v, sum), sums + i * sums_stride + v * kWidth);
          }
        });
  }
}

// Calls `kernel<kRows, kVectors>(tile)` for the tiles of left' right, as `add_gram` describes them.
template <class T, class Kernel>
void for_each_gram_tile(const Panel<T>& left, const Panel<T>& right, Rows<double> sums,
                        const View& upcoming, const Kernel& kernel) {
  constexpr Index kWidth = kLanes<T>;
  const bool triangular = left.strips.data == right.strips.data;
  const Index strips = ceil_div(right.cols, kWidth);
  const Index tiles = ceil_div(left.cols, tuning::kTileRows) *
                      ceil_div(strips, tuning::kTileVectors) / (triangular ? 2 : 1);
  ReadAhead read_ahead(upcoming, tiles * left.rows);
  alignas(kCacheLine) std::array<T, tuning::kTileRows * tuning::kTileVectors * kWidth> total;

  // The strips of `right` stay in the first-level cache while those of `left` stream past.
  for (Index strip = 0; strip < strips; strip += tuning::kTileVectors) {
    const Index first_row = triangular ? round_down(strip * kWidth, tuning::kTileRows) : 0;
    for (Index row = first_row; row < left.cols; row += tuning::kTileRows) {
      const Index rows = std::min(tuning::kTileRows, left.cols - row);
      const Index last_strip = triangular ? ceil_div(row + rows, kWidth) : strips;
      with_tile_shape(rows, last_strip - strip, [&]<Index kRows, Index kVectors>() {
        kernel.template operator()<kRows, kVectors>(
            GramTile<T>{left, right, row, strip, sums, read_ahead, total.data()});
      });
    }
  }
}

}  // namespace semiaxis
