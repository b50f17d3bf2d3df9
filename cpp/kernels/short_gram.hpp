// Gram matrices of float panels in 16-bit integers, whose products have twice the rate on x86.
//
// Each column of a panel gets a step, and each value is rounded up or down to a multiple of it at
// random, so that it is right on average. The result is then the Gram matrix of the data plus
// independent noise, whatever patterns the data has.
#pragma once

#include "kernels/gram.hpp"

namespace semiaxis {

#ifdef EIGEN_VECTORIZE_SSE2
inline constexpr bool kHasShortProducts = true;
#else
inline constexpr bool kHasShortProducts = false;
#endif

// One entry per column, padded to whole vectors.
struct Rounded {
  float* steps;
  float* sums;  // NaN if a value or its square is not finite.
  float* peaks;
};

struct ShortPanel {
  Panel<float> pairs;  // Each element holds the integers of two rows.
  const float* steps = nullptr;
};

// Works in place. The noise depends only on the values and on `first_seed` plus the column.
ShortPanel round_to_shorts(const Panel<float>& panel, Index first_seed, const Rounded& result);

// The same for whole numbers that fit, which need no rounding. `steps` gets ones.
ShortPanel narrow_to_shorts(const Panel<float>& panel, float* steps);

// As `add_gram`.
void add_short_gram(const ShortPanel& left, const ShortPanel& right, Rows<double> sums,
                    const View& upcoming);

}  // namespace semiaxis
