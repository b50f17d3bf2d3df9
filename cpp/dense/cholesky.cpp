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
bool factor_pivoted(Rows<double> matrix, double shift, double floor) {
  const Index n = matrix.rows;
  const double noise = floor > 0 ? 8 * std::numeric_limits<double>::epsilon() : 0;
  std::vector<double> remaining(n);
  for (Index i = 0; i < n; ++i) remaining[i] = matrix[i][i] + shift;
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), Index{0});

  for (Index step = 0; step < n; ++step) {
    check_interrupt();
    const auto largest = std::max_element(order.begin() + step, order.end(), [&](Index a, Index b) {
      return remaining[a] < remaining[b];
    });
    if (const Index other = largest - order.begin(); other != step) {
      std::swap(order[step], order[other]);
      std::swap_ranges(matrix[step], matrix[step] + n, matrix[other]);
    }
    const Index pivot = order[step];
    double* row = matrix[step];
    const double least = std::max(floor / static_cast<double>(n - step), noise * row[pivot]);
    if (!(remaining[pivot] > least)) {
      if (floor == 0) return false;
      std::fill_n(row, n, 0.0);
      row[pivot] = std::sqrt(floor / static_cast<double>(n)) / 4;
      continue;
    }
    for (Index earlier = 0; earlier < step; ++earlier) {
      add_multiple(-matrix[earlier][pivot], matrix[earlier], row, n);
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

bool cholesky(Rows<double> matrix, double shift) { return factor_pivoted(matrix, shift, 0); }

void semidefinite_cholesky(Rows<double> matrix, double floor) { factor_pivoted(matrix, 0, floor); }

}  // namespace semiaxis
