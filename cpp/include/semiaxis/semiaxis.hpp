// Covariance, symmetric eigenproblems and principal components of dense matrices.
//
// T is float or double. Samples are rows. Input is read in place, whatever its strides.
// Any number of threads may call these functions at once. They throw
//
//   std::invalid_argument  for a bad shape, count or pointer, and for NaN or infinity in the input,
//   std::runtime_error     if an iteration does not converge,
//   std::bad_alloc         if memory runs out.
#pragma once

#include <cstddef>
#include <vector>

namespace semiaxis {

// A matrix that the caller owns. Strides count elements, and may be negative or zero.
template <class T>
struct MatrixView {
  const T* data = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t cols = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t col_stride = 0;

  const T& operator()(std::ptrdiff_t i, std::ptrdiff_t j) const {
    return data[i * row_stride + j * col_stride];
  }
};

template <class T>
MatrixView<T> row_major(const T* data, std::ptrdiff_t rows, std::ptrdiff_t cols) {
  return {data, rows, cols, cols, 1};
}

template <class T>
MatrixView<T> column_major(const T* data, std::ptrdiff_t rows, std::ptrdiff_t cols) {
  return {data, rows, cols, 1, rows};
}

// A result, stored row by row.
template <class T>
struct DenseMatrix {
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t cols = 0;
  std::vector<T> values;

  [[nodiscard]] MatrixView<T> view() const { return row_major(values.data(), rows, cols); }
  const T& operator()(std::ptrdiff_t i, std::ptrdiff_t j) const { return view()(i, j); }
};

// The most threads that one call may use, from 1 to 1024. It changes no bit of a result.
struct Threads {
  int count = 1;
};

// The sample covariance of the columns, with the divisor rows - 1. It is exactly symmetric.
// An entry beyond the range of T is infinite or zero.
template <class T>
DenseMatrix<T> covariance(MatrixView<T> data, Threads threads = {});

template <class T>
struct Eigenpairs {
  std::vector<T> values;   // Ascending.
  DenseMatrix<T> vectors;  // In columns. The largest entry of each is positive.
};

// All eigenpairs of a symmetric matrix. Only its lower triangle is used.
template <class T>
Eigenpairs<T> eigh(MatrixView<T> matrix, Threads threads = {});

template <class T>
struct PrincipalComponents {
  DenseMatrix<T> directions;       // Orthonormal rows. The largest entry of each is positive.
  std::vector<T> singular_values;  // Of the centred data, descending.
  std::vector<T> variances;        // Infinite or zero if beyond the range of T.
  std::vector<T> variance_ratios;  // Shares of the total variance.
  std::vector<double> mean;
  std::vector<double> mean_low;  // What `mean` misses by rounding, which matters far from zero.
};

// The leading `count` components, from 1 to min(rows, cols), of at least two samples.
//
// Each singular value is right to 1e-10 (double) or 1e-5 (float) of itself, plus 50 eps of the
// largest, whatever the means and the scale. The time grows as rows * cols * min(rows, cols).
template <class T>
PrincipalComponents<T> principal_components(MatrixView<T> data, std::ptrdiff_t count,
                                            Threads threads = {});

// The scores  (data - mean) * directions',  with a row for each sample.
// Throws std::overflow_error if they, or the centred data, are beyond the range of T.
template <class T>
DenseMatrix<T> project(MatrixView<T> data, const PrincipalComponents<T>& components,
                       Threads threads = {});

// The build that was linked: "baseline", "avx2", "avx512" or "neon".
const char* instruction_set();

}  // namespace semiaxis
