#include "dense/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "kernels/vector_ops.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// `floor` is zero to fail on a pivot that is not positive.
bool factor_pivoted(Rows<double> matrix, double shift, double floor, Rows<double> factor) {
  const Index n = matrix.rows;
  const double noise = floor > 0 ? 8 * std::numeric_limits<double>::epsilon() : 0;
  std::vector<double> remaining(n);
  for (Index i = 0; i < n; ++i) remaining[i] = matrix[i][i] + shift;
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), Index{0});

  for (Index step = 0; step < n; ++step) {
    check_interrupt();
    std::iter_swap(order.begin() + step,
                   std::max_element(order.begin() + step, order.end(),
                                    [&](Index a, Index b) { return remaining[a] < remaining[b]; }));
    const Index pivot = order[step];
    double* row = factor[step];
    if (!(remaining[pivot] > std::max(floor, noise * matrix[pivot][pivot]))) {
      if (floor == 0) return false;
      std::fill_n(row, n, 0.0);
      row[pivot] = std::sqrt(floor);
      continue;
    }
    std::copy_n(matrix[pivot], n, row);
    for (Index earlier = 0; earlier < step; ++earlier) {
      add_multiple(-factor[earlier][pivot], factor[earlier], row, n);
    }
    for (Index earlier = 0; earlier < step; ++earlier) row[order[earlier]] = 0;
    const double root = std::sqrt(remaining[pivot]);
    rescale(row, 1 / root, n);
    row[pivot] = root;
    for (Index i = 0; i < n; ++i) remaining[i] -= row[i] * row[i];
  }
  return true;
}

}  // namespace

bool cholesky(Rows<double> matrix, double shift, Rows<double> factor) {
  return factor_pivoted(matrix, shift, 0, factor);
}

void semidefinite_cholesky(Rows<double> matrix, double floor, Rows<double> factor) {
  factor_pivoted(matrix, 0, floor, factor);
}

}  // namespace semiaxis
