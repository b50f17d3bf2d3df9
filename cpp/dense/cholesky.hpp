// Cholesky factoring with diagonal pivoting:  A = sum of r r'  over the rows r of the factor.
//
// `matrix` is held in full, and the factor replaces it. Its rows keep A's order of coordinates, so
// no permutation is returned.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// Factors matrix + shift I. Returns false if that is not positive definite.
bool cholesky(Rows<double> matrix, double shift);

// Factors a matrix that is semidefinite but for rounding. Pivots that are only rounding error, or
// that together are below `floor`, give rows with one far smaller entry, so the rank stays full.
void semidefinite_cholesky(Rows<double> matrix, double floor);

}  // namespace semiaxis
