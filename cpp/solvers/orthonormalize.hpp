// Gram-Schmidt's result for a tall matrix, by repeated Cholesky QR, which is all matrix products.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// Works in place, on columns whose squares are in range. A column that depends on those before it
// is replaced by an arbitrary direction orthogonal to them.
void orthonormalize(Rows<double> columns);

}  // namespace semiaxis
