#include "dense/jacobi.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dense/cholesky.hpp"
#include "dense/pairs.hpp"
#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"

namespace semiaxis {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr int kMostSweeps = 100;

// It keeps the products of the shortest rows from underflowing, and changes no ordinary entry.
constexpr double kFirstShift = 0x1p-860;

// Far inside the accuracy contract, and it saves the last sweep over a nearly diagonal matrix.
constexpr double kGramCosine = 1e-13;

// Singular values below this share of the largest may be dropped. The contract allows 50 eps.
constexpr double kNullShare = 16 * kEpsilon;

class RowRotator {
 public:
  RowRotator(Rows<double> rows, double cosine)
      : rows_(rows), cosine_(cosine), squares_(rows.rows) {}

  void orthogonalize() {
    for (int sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
      for (Index i = 0; i < rows_.rows; ++i) measure(i);
      const auto turn = [this](Index i, Index j) { return rotate_pair(i, j); };
      if (!sweep_pairs(rows_.rows, tuning::kJacobiBlock, work_of(rows_.cols, 4), turn)) return;
    }
    throw NoConvergence("Jacobi's method did not converge");
  }

  // Normalizes the rows and sorts them, longest first, with their squared lengths in `values`.
  void finish(double* values) {
    for (Index i = 0; i < rows_.rows; ++i) {
      const Index longest =
          std::max_element(squares_.begin() + i, squares_.end()) - squares_.begin();
      if (longest != i) {
        std::swap(squares_[i], squares_[longest]);
        std::swap_ranges(rows_[i], rows_[i] + rows_.cols, rows_[longest]);
      }
      values[i] = squares_[i];
      rescale(rows_[i], 1 / std::sqrt(values[i]), rows_.cols);
    }
  }

 private:
  void measure(Index i) { squares_[i] = dot(rows_[i], rows_[i], rows_.cols); }

  bool rotate_pair(Index i, Index j) {
    const double product = dot(rows_[i], rows_[j], rows_.cols);
    const double a = squares_[i];
    const double b = squares_[j];
    if (!(std::abs(product) > cosine_ * std::sqrt(a) * std::sqrt(b))) return false;
    const double ratio = (b - a) / (2 * product);
    const double tangent =
        std::abs(ratio) > 1e9
            ? product / (b - a)
            : std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt(1 + ratio * ratio));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    rotate(rows_[i], rows_[j], cosine, cosine * tangent, rows_.cols);
    squares_[i] = a - tangent * product;
    squares_[j] = b + tangent * product;
    // An update that cancels has lost digits.
    if (squares_[i] < a / 4) measure(i);
    if (squares_[j] < b / 4) measure(j);
    return true;
  }

  Rows<double> rows_;
  double cosine_;  // Rows at a smaller cosine count as orthogonal.
  std::vector<double> squares_;
};

void diagonalize_factor(Rows<double> factor, double cosine, double* values) {
  RowRotator rotator(factor, cosine);
  rotator.orthogonalize();
  rotator.finish(values);
}

// In magnitude, and so at most the norm. For a zero matrix it is 1.
double largest_entry(Rows<double> matrix) {
  double peak = 0;
  for (Index i = 0; i < matrix.rows; ++i) {
    peak = std::max(peak, peak_magnitude(matrix[i], matrix.cols));
  }
  return peak > 0 ? peak : 1;
}

}  // namespace

void jacobi(Rows<double> matrix, double* values, const std::function<void()>& restore) {
  const Index n = matrix.rows;
  // The shift costs absolute accuracy in proportion to its size, so it grows only as needed.
  double shift = kFirstShift;
  while (!cholesky(matrix, shift)) {
    restore();
    shift = shift == kFirstShift ? largest_entry(matrix) : 2 * shift;
  }
  diagonalize_factor(matrix, std::sqrt(static_cast<double>(n)) * kEpsilon, values);
  for (Index i = 0; i < n; ++i) values[i] -= shift;
}

void jacobi_semidefinite(Rows<double> matrix, double* values) {
  const Index n = matrix.rows;
  const double floor = kNullShare * kNullShare * largest_entry(matrix);
  semidefinite_cholesky(matrix, floor);
  diagonalize_factor(matrix, kGramCosine, values);
  std::replace_if(values, values + n, [&](double value) { return value <= floor / 8; }, 0.0);
}

}  // namespace semiaxis
