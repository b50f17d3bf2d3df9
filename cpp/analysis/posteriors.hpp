// Many small ridge regressions, one in each SIMD lane.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// A row of `systems` holds the lower triangle of [M b; b' .], by rows, with M of the given size.
// For A = M + noise I and z = inv(A) b, it becomes that of [noise inv(A) + z z', z; z', 1], and
// `log_determinants` gets A's. If that is null, only z is sure to be written.
void posteriors(Rows<double> systems, Index size, double noise, double* log_determinants);

}  // namespace semiaxis
