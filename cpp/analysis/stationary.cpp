#include "analysis/stationary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

constexpr double kLongestTime = 1e100;

double sum_of(const double* x, Index size) {
  Vec<double> sum = Vec<double>::zero();
  for_each_vector<double>({0, size}, [&](auto at) { sum = sum + at.load(x); });
  return sum.sum();
}

// A finished row holds, left of the diagonal, its flows into the earlier states; on it, its chance
// of leaving for a later state; and right of it, where it then goes.
Index eliminate_singly(Rows<double> chain, Range states) {
  for (Index i = states.start; i < std::min(states.end(), chain.rows - 1); ++i) {
    const Index later = chain.cols - i - 1;
    double* next = chain[i] + i + 1;
    chain[i][i] = sum_of(next, later);
    if (!(chain[i][i] >= std::numeric_limits<double>::min())) return i;
    rescale(next, 1 / chain[i][i], later);
    for (Index row = i + 1; row < states.end(); ++row) {
      add_multiple(chain[row][i], next, chain[row] + i + 1, later);
    }
  }
  return -1;
}

// The chance that each finished state leads to each other one. Unlike a count of visits, it cannot
// overflow.
Matrix<double> reach_within(Rows<double> block) {
  auto reach = Matrix<double>::zeros(block.rows, block.rows);
  for (Index i = block.rows - 1; i >= 0; --i) {
    reach[i][i] = 1;
    for (Index j = i + 1; j < block.rows; ++j) {
      const Index first = round_down(j, kLanes<double>);
      add_multiple(block[i][j], reach[j] + first, reach[i] + first, block.rows - first);
    }
  }
  return reach;
}

// Touches only the rows of `states`.
Index eliminate(Rows<double> chain, Range states) {  // NOLINT(misc-no-recursion)
  while (states.size > tuning::kChainLeaf && chain.rows - states.start > tuning::kChainUnblocked) {
    const Range top{states.start,
                    std::min(round_up(states.size / 3, tuning::kChainLeaf), tuning::kChainBlock)};
    if (const Index stuck = eliminate(chain, top); stuck >= 0) return stuck;
    states = {top.end(), states.size - top.size};
    const Range later{top.end(), chain.cols - top.end()};
    const Rows<double> flows = chain.block(states, top);
    multiply_in_place(flows, PackedRight<double>(reach_within(chain.block(top, top)).view()));
    multiply(Operand<double>{flows.view()}, PackedRight<double>(chain.block(top, later).view()),
             chain.block(states, later), Update::kAdd);
  }
  return eliminate_singly(chain, states);
}

// Also finds the time that it takes, from all the states together, to reach the last one. An entry
// that has underflowed changes a probability by no more than itself times that.
Index substitute(Rows<double> chain, double* masses) {
  const Index n = chain.rows;
  std::vector<double> times(n, 1.0);
  std::fill_n(masses, n, 0.0);
  masses[n - 1] = chain[n - 1][n - 1] = 1;
  for (Index i = n - 1; i >= 0; --i) {
    if (masses[i] > chain[i][i] * kLongestTime) {
      rescale(masses, chain[i][i] / masses[i], n);
      times[0] = std::numeric_limits<double>::infinity();
    }
    masses[i] /= chain[i][i];
    times[i] /= chain[i][i];
    add_multiple(masses[i], chain[i], masses, i);
    add_multiple(times[i], chain[i], times.data(), i);
  }
  if (!(sum_of(times.data(), n) <= kLongestTime)) {
    return std::max_element(masses, masses + n) - masses;
  }
  rescale(masses, 1 / sum_of(masses, n), n);
  return -1;
}

}  // namespace

Margins margins_of(const View& given) {
  const bool along_rows = given.runs_along_rows();
  const View matrix = along_rows ? given : given.transposed();
  Buffer<double> memory(2 * matrix.cols, 0.0);
  double* col_sums = memory.data();
  Vec<double> least = Vec<double>::zero();
  Margins margins;
  double poison = 0;
  for (Index i = 0; i < matrix.rows; ++i) {
    const double* row =
        read_rows(matrix.block({i, 1}, {0, matrix.cols}), col_sums + matrix.cols).data;
    Vec<double> sum = Vec<double>::zero();
    for_each_vector<double>({0, matrix.cols}, [&](auto at) {
      sum = sum + at.load(row);
      least = min(least, at.load(row));
      at.store(col_sums, at.load(col_sums) + at.load(row));
    });
    margins.row_error = std::max(margins.row_error, std::abs(sum.sum() - 1));
    poison += 0 * sum.sum();
  }
  for (Index j = 0; j < matrix.cols; ++j) {
    margins.col_error = std::max(margins.col_error, std::abs(col_sums[j] - 1));
  }
  margins.least = poison - abs(least).largest();
  if (!along_rows) std::swap(margins.row_error, margins.col_error);
  return margins;
}

Index stationary(const View& transitions, double* distribution) {
  const Index n = transitions.rows;
  const Matrix<double> chain(n, n);
  const Index bands = ceil_div(n, tuning::kBandRows);
  parallel_for(bands, threads_for(bands, work_of(n, n, tuning::kReadCost)),
               [&](Index task, int /*seat*/) {
                 const Range band = piece(n, tuning::kBandRows, task);
                 copy_matrix<double>(transitions.block(band, {0, n}), chain.slice(band));
               });
  const Index stuck = eliminate(chain, {0, n});
  return stuck < 0 ? substitute(chain, distribution) : stuck;
}

}  // namespace semiaxis
