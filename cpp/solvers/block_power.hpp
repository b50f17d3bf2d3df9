// Block power iteration with a Rayleigh-Ritz step, orthogonal to some locked vectors.
//
// Each step takes the Ritz vectors V of the current space, and moves on to the span of A V.
#pragma once

#include "solvers/ritz.hpp"

namespace semiaxis {

// Iterates on `block` vectors: the rows of `start`, and as many arbitrary ones as are missing.
// `locked` and the result hold orthonormal vectors in rows. The judge hears of every step.
Matrix<double> block_power(Operator& matrix, const View& locked, const View& start, Index block,
                           const Judge& judge);

}  // namespace semiaxis
