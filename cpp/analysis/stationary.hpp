// The stationary distribution of a dense Markov chain, by the elimination of Grassmann, Taksar and
// Heyman (1985), in blocks.
//
// Taking out a state leaves the chain as it is seen on the later states. The chance of leaving a
// state is summed, never taken from 1, so nothing cancels and every probability keeps its digits.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

struct Margins {
  double row_error = 0;  // The largest distance of a sum from 1.
  double col_error = 0;
  double least = 0;  // The least entry, if it is negative. NaN if any is not finite.
};

Margins margins_of(const View& given);

// The diagonal has no effect. Returns -1, unless the last state is reached so seldom that underflow
// could matter, or never. The result is then a likelier state to put last.
Index stationary(const View& transitions, double* distribution);

}  // namespace semiaxis
