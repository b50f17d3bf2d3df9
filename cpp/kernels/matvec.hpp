#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// y = matrix * x in double, in parallel, for a matrix of any type and strides.
void matvec(const View& matrix, const double* x, double* y);

}  // namespace semiaxis
