// Thick-restart block Lanczos (Wu and Simon, 2000) for the largest eigenpairs of a symmetric
// operator, orthogonal to some locked vectors.
//
// With the basis Q and the next block P in columns, it maintains  A Q = Q T + P B E',  where E
// picks the last block. The residual of a Ritz pair (t, Q s) is then |B E' s|, which costs no
// product.
#pragma once

#include "solvers/ritz.hpp"

namespace semiaxis {

struct LanczosSizes {
  Index block = 0;
  Index kept = 0;         // Ritz pairs that are reported, and that survive a restart.
  Index capacity = 0;     // Of the basis. With the locked vectors and a block, it fits the space.
  Index first_steps = 0;  // Before the first report.
};

// `locked` and the result hold orthonormal vectors in rows.
Matrix<double> lanczos(Operator& matrix, const View& locked, const LanczosSizes& sizes,
                       const Judge& judge);

}  // namespace semiaxis
