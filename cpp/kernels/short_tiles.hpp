// The tiles of `add_short_gram`, which is compiled both with VNNI and without it.
#pragma once

#include "kernels/gram_tiles.hpp"
#include "kernels/short_gram.hpp"
#include "kernels/simd_integers.hpp"

namespace semiaxis {

// The factors hold pairs of 16-bit integers, and the sums 32-bit ones.
struct ShortProduct {
  using Sum = Integers;
  static constexpr Index kRun = tuning::kShortRun / 2;

  static SEMIAXIS_INLINE Sum zero() { return Sum::of(bits_of(Vec<float>::zero())); }
  static SEMIAXIS_INLINE Sum add(Vec<float> a, Vec<float> b, Sum sum) {
    const Bits products = SEMIAXIS_X86(madd_epi16)(bits_of(a), bits_of(b));
    return Sum::of(SEMIAXIS_X86(add_epi32)(sum.bits(), products));
  }
  static SEMIAXIS_INLINE Vec<float> value(Sum sum) {
    return {SEMIAXIS_X86(cvtepi32_ps)(sum.bits())};
  }
};

template <class Product, Index kRows, Index kVectors>
SEMIAXIS_FLATTEN void add_short_tile(const GramTile<float>& tile, const float* down,
                                     const float* across) {
  add_gram_tile<Product, kRows, kVectors>(tile, [=](Index i, Index v, Vec<float> sum) {
    return sum * Vec<float>::all(down[i]) * Vec<float>::load(across + v * kLanes<float>);
  });
}

template <class Product>
void add_short_tiles(const ShortPanel& left, const ShortPanel& right, Rows<double> sums,
                     const View& upcoming) {
  for_each_gram_tile(left.pairs, right.pairs, sums, upcoming,
                     [&]<Index kRows, Index kVectors>(const GramTile<float>& tile) {
                       add_short_tile<Product, kRows, kVectors>(
                           tile, left.steps + tile.row, right.steps + tile.strip * kLanes<float>);
                     });
}

// The same bits from one instruction, which the first processors with AVX-512 lack.
void add_short_tiles_with_vnni(const ShortPanel& left, const ShortPanel& right, Rows<double> sums,
                               const View& upcoming);

}  // namespace semiaxis
