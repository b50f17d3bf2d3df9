// Column means and centred cross products, normally in one pass over the data.
//
// With s a guess at the means and Y = X - s, the scatter is  Y'Y - (sum Y)(sum Y)' / n.
// That is accurate while s is within about a standard deviation of the mean and the squares are
// in range. The pass itself shows whether both held, and is repeated with better values if not.
#pragma once

#include <optional>

#include "runtime/view.hpp"

namespace semiaxis {

struct Weights {
  View values;  // One column: finite, none negative.
  double total = 0;
  double largest = 0;
};

// The true scatter is  scatter[i][j] * 2^(exponents[i] + exponents[j]).
struct Moments {
  double* mean;
  double* mean_low;  // What `mean` misses by rounding.
  int* exponents;
  Rows<double> scatter;  // d x d, or 1 x d for its diagonal.
};

// Multiplies in T, or unweighted bytes exactly, and sums blocks in double. `weights` may be null.
// Returns the rounding of `sweep`, or nothing if the data holds NaN or infinity.
template <class T>
std::optional<double> moments(const View& data, const Weights* weights, const Moments& result);

// The same from 16-bit products, as `Noisy` describes them, of which `steps` gets the largest for
// each column. It returns nothing where the processor gains nothing by them, too.
std::optional<double> noisy_moments(const View& data, Index first_row, const Moments& result,
                                    double* steps);

}  // namespace semiaxis
