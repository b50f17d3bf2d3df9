#include "solvers/svd.hpp"

#include <algorithm>
#include <cmath>

#include "dense/jacobi.hpp"
#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "solvers/ritz.hpp"
#include "solvers/sweep.hpp"
#include "solvers/triangle.hpp"

namespace semiaxis {
namespace {

Matrix<double> rotated_gram(const Operand<double>& operand, const View& basis, bool centred) {
  const Index rows = operand.view.rows;
  const Index cols = basis.cols;
  const Index chunk_rows = even_piece(rows, std::max(cols, tuning::kRotatedElements / cols), 1);
  const PackedRight<double> rotation(basis);
  Buffer<double> storage(chunk_rows * cols);
  auto gram = Matrix<double>::zeros(cols, cols);
  const double* roots = operand.sample_factors;
  Buffer<double> sums(cols, 0.0);
  double weight = 0;
  for (Index chunk = 0; chunk * chunk_rows < rows; ++chunk) {
    const Range part = piece(rows, chunk_rows, chunk);
    const Rows<double> rotated{storage.data(), part.size, cols, cols};
    multiply(operand.slice(part), rotation, rotated);
    sweep(Operand<double>{rotated.view()}, nullptr, gram, nullptr);
    for (Index i = 0; centred && i < part.size; ++i) {
      const double root = roots != nullptr ? roots[part.start + i] : 1;
      add_multiple(root, rotated[i], sums.data(), cols);
      weight += root * root;
    }
  }
  complete_gram(gram, centred ? sums.data() : nullptr, weight);
  return gram;
}

double frobenius_norm(Rows<double> matrix) {
  double squares = 0;
  for (Index i = 0; i < matrix.rows; ++i) squares += dot(matrix[i], matrix[i], matrix.cols);
  return std::sqrt(squares);
}

// As `jacobi_semidefinite`, but each value errs by a few eps times the norm.
void diagonalize(Rows<double> matrix, double* values) {
  Progress found;
  const Matrix<double> columns = ritz_pairs(matrix, matrix.rows, found);
  std::ranges::transform(found.values, values, [](double value) { return std::max(value, 0.0); });
  copy_matrix(columns.view().transposed(), matrix);
}

}  // namespace

void refined_svd(const Operand<double>& operand, const View& basis, bool centred, double* values,
                 Rows<double> vectors, double plain_norm) {
  const Index cols = basis.cols;
  const Matrix<double> graded = rotated_gram(operand, basis, centred);
  (frobenius_norm(graded) < plain_norm ? diagonalize : jacobi_semidefinite)(graded, values);
  std::transform(values, values + cols, values, [](double value) { return std::sqrt(value); });
  multiply(Operand<double>{graded.view()}, PackedRight<double>(basis.transposed()), vectors);
}

}  // namespace semiaxis
