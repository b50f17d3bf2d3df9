// The public functions that are one call into the core.
#include <algorithm>
#include <cmath>

#include "api/column_moments.hpp"
#include "dense/eigh.hpp"
#include "solvers/projection.hpp"

namespace semiaxis {
namespace {

template <class T>
bool is_finite(MatrixView<T> matrix) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) {
      if (!std::isfinite(matrix(i, j))) return false;
    }
  }
  return true;
}

}  // namespace

template <class T>
DenseMatrix<T> covariance(MatrixView<T> data, Threads threads) {
  const api::Call call(threads);
  const api::ColumnMoments found = api::column_moments<T>(api::view_of(data), true);
  auto result = api::dense_matrix<T>(data.cols, data.cols);
  const Rows<T> entries = api::rows_of(result);
  const auto divisor = static_cast<double>(data.rows - 1);
  for (Index i = 0; i < data.cols; ++i) {
    for (Index j = 0; j < data.cols; ++j) {
      const int exponent = found.exponents[i] + found.exponents[j];
      const double entry = found.scatter[i][j] / divisor;
      entries[i][j] = static_cast<T>(exponent == 0 ? entry : std::ldexp(entry, exponent));
    }
  }
  return result;
}

template <class T>
Eigenpairs<T> eigh(MatrixView<T> matrix, Threads threads) {
  const api::Call call(threads);
  const View view = api::view_of(matrix);
  const Index n = view.rows;
  require(view.cols == n, "the matrix must be square");
  Eigenpairs<T> result{{}, api::dense_matrix<T>(n, n)};
  result.values.resize(n);
  api::require_finite(eigh(EighProblem<T>{
      view, 1, 0, EighMethod::kAuto, {0, n}, result.values.data(), result.vectors.values.data()}));
  return result;
}

template <class T>
DenseMatrix<T> project(MatrixView<T> data, const PrincipalComponents<T>& components,
                       Threads threads) {
  const api::Call call(threads);
  const View view = api::view_of(data);
  const DenseMatrix<T>& directions = components.directions;
  const View matrix = api::view_of(directions.view()).transposed();
  const Index d = directions.cols;
  require(std::ssize(directions.values) == directions.rows * d &&
              std::ssize(components.mean) == d && std::ssize(components.mean_low) == d,
          "the sizes within the components do not agree");
  require(view.cols == d, "the data and the directions must have as many columns");

  FeatureMap<T> centring(d);
  for (Index j = 0; j < d; ++j) centring.set(j, 1, components.mean[j], components.mean_low[j], 1);
  auto scores = api::dense_matrix<T>(view.rows, directions.rows);
  if (project<T>(Operand<T>{view, &centring}, matrix, nullptr, api::rows_of(scores))) return scores;

  api::require_finite(is_finite(data));
  require(is_finite(directions.view()) && is_finite(row_major(components.mean.data(), 1, d)) &&
              is_finite(row_major(components.mean_low.data(), 1, d)),
          "the components hold NaN or infinity");
  throw std::overflow_error("the scores are out of range");
}

const char* instruction_set() { return SEMIAXIS_INSTRUCTION_SET; }

template DenseMatrix<float> covariance(MatrixView<float>, Threads);
template DenseMatrix<double> covariance(MatrixView<double>, Threads);
template Eigenpairs<float> eigh(MatrixView<float>, Threads);
template Eigenpairs<double> eigh(MatrixView<double>, Threads);
template DenseMatrix<float> project(MatrixView<float>, const PrincipalComponents<float>&, Threads);
template DenseMatrix<double> project(MatrixView<double>, const PrincipalComponents<double>&,
                                     Threads);

}  // namespace semiaxis
