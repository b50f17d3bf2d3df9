// A first guess at the column means, from a sample of the rows.
#pragma once

#include <vector>

#include "runtime/view.hpp"

namespace semiaxis {

// Rows spread over the whole matrix, or all of them if they are few.
std::vector<Index> sample_rows(Index rows);

// Rows drawn in proportion to a column of weights that sum to `total`.
std::vector<Index> sample_rows(const View& weights, double total);

// The means of those rows, exact for a constant column. If they are only a sample, each column's
// two extremes are left out, so that one wild value does not spoil the guess.
void guess_means(const View& data, const std::vector<Index>& rows, double* means);

}  // namespace semiaxis
