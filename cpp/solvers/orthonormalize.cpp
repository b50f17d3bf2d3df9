#include "solvers/orthonormalize.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scramble.hpp"
#include "solvers/sweep.hpp"

namespace semiaxis {
namespace {

constexpr int kMostRounds = 30;

// The share of a column's squared length that must be new for it to count as independent.
constexpr double kLeastNewShare = 1e-9;
constexpr double kLeastSquaredLength = 1e-250;

struct Factoring {
  std::vector<Index> dependent;
  double overlap = 0;  // The sum over the columns of the share that is not new.
};

// Row j of `inverse` gets the combination of columns 0..j that is the j-th orthonormal column.
Factoring invert_cholesky(Rows<double> gram, Rows<double> inverse) {
  Factoring result;
  fill(inverse, 0.0);
  for (Index j = 0; j < gram.rows; ++j) {
    check_interrupt();
    const double squared_length = gram[j][j];
    double remaining = squared_length;
    for (Index i = 0; i < j; ++i) {
      const double along = dot(inverse[i], gram[j], i + 1);
      remaining -= along * along;
      add_multiple(-along, inverse[i], inverse[j], i + 1);
    }
    if (remaining > kLeastNewShare * squared_length && remaining > kLeastSquaredLength) {
      inverse[j][j] = 1;
      rescale(inverse[j], 1 / std::sqrt(remaining), j + 1);
      result.overlap += 1 - remaining / squared_length;
    } else {
      std::fill_n(inverse[j], j, 0.0);
      result.dependent.push_back(j);
    }
  }
  return result;
}

}  // namespace

void orthonormalize(Rows<double> columns) {
  if (columns.cols == 0) return;
  const Matrix<double> gram(columns.cols, columns.cols);
  const Matrix<double> inverse(columns.cols, columns.cols);
  Index draws = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    fill<double>(gram, 0.0);
    sweep(Operand<double>{columns.view()}, nullptr, gram, nullptr);
    const Factoring factoring = invert_cholesky(gram, inverse);
    multiply_in_place(columns, PackedRight<double>(inverse.view().transposed()));
    // Columns that overlap this little are well conditioned, so one round was accurate.
    if (factoring.dependent.empty() && factoring.overlap < 0.25) return;
    for (Index i = 0; i < columns.rows; ++i) {
      for (const Index j : factoring.dependent) columns[i][j] = scramble(draws++) - 0.5;
    }
  }
  throw NoConvergence("orthonormalization did not converge");
}

}  // namespace semiaxis
