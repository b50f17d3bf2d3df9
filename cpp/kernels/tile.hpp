// The microkernel of every matrix product: a tile of sums that stays in registers.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/read_ahead.hpp"
#include "kernels/tuning.hpp"

namespace semiaxis {

template <class T>
struct FloatProduct {
  using Sum = Vec<T>;
  static constexpr Index kRun = tuning::kGramRun<T>;

  static SEMIAXIS_INLINE Sum zero() { return Sum::zero(); }
  static SEMIAXIS_INLINE Vec<T> add(Vec<T> a, Vec<T> b, Vec<T> sum) { return mul_add(a, b, sum); }
  static SEMIAXIS_INLINE Vec<T> value(Vec<T> sum) { return sum; }
};

// Calls `finish(i, v, sum)` with the sum over k in `depth` of left(i, k) * right(k, v), a scalar
// times a vector. The sums are handed over one by one because GCC spills a tile that is returned.
template <class T, Index kRows, Index kVectors, class Product = FloatProduct<T>, class Left,
          class Right, class Finish>
SEMIAXIS_INLINE void multiply_tile(Range depth, const Left& left, const Right& right,
                                   ReadAhead& read_ahead, const Finish& finish) {
  std::array<typename Product::Sum, kRows * kVectors> sums;
  unrolled<kRows * kVectors>([&](auto entry) { sums[entry] = Product::zero(); });
  const auto step = [&](Index k) {
    std::array<Vec<T>, kVectors> row;
    unrolled<kVectors>([&](auto v) { row[v] = right(k, v); });
    unrolled<kRows>([&](auto i) {
      const Vec<T> factor = Vec<T>::all(left(i, k));
      unrolled<kVectors>([&](auto v) {
        sums[i * kVectors + v] = Product::add(factor, row[v], sums[i * kVectors + v]);
      });
    });
  };
  Index k = depth.start;
  for (; k + ReadAhead::kStepsPerTick <= depth.end(); k += ReadAhead::kStepsPerTick) {
    read_ahead.tick();
    SEMIAXIS_KEEP_ROLLED
    for (Index ahead = 0; ahead < ReadAhead::kStepsPerTick; ++ahead) step(k + ahead);
  }
  for (; k < depth.end(); ++k) step(k);
  unrolled<kRows * kVectors>(
      [&](auto entry) { finish(entry / kVectors, entry % kVectors, Product::value(sums[entry])); });
}

// Calls `kernel<kVectors>()` for the widest compiled tile of at most `vectors` vectors.
template <Index kVectors = tuning::kTileVectors, class Kernel>
SEMIAXIS_INLINE void with_tile_width(Index vectors, const Kernel& kernel) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return with_tile_width<kVectors - 1>(vectors, kernel);
  }
  kernel.template operator()<kVectors>();
}

// The same for `kernel<kRows, kVectors>()`, with the fewest rows that cover `rows`.
template <Index kRows = tuning::kTileRows, class Kernel>
SEMIAXIS_INLINE void with_tile_shape(Index rows, Index vectors, const Kernel& kernel) {
  if constexpr (kRows > 2) {
    if (rows <= kRows / 2) return with_tile_shape<kRows / 2>(rows, vectors, kernel);
  }
  with_tile_width(vectors,
                  [&]<Index kVectors>() { kernel.template operator()<kRows, kVectors>(); });
}

}  // namespace semiaxis
