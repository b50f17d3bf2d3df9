// Weighted sums over the rows of a sparse matrix. `weights` has an entry for each row.
#pragma once

#include "kernels/sparse_bands.hpp"

namespace semiaxis {

// Row j of `totals` gets column j's sums of its values, their squares and their magnitudes.
void sparse_totals(const SparseView& matrix, const double* weights, Rows<double> totals);

// gram = X' diag(weights) X.  Returns how large the rounding error of an entry may be, relative to
// its terms.
double sparse_gram(const SparseView& matrix, const double* weights, Rows<double> gram);

}  // namespace semiaxis
