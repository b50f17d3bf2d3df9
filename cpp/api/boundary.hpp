// Between the public types and the core's. Every argument is checked here or by its function.
#pragma once

#include <new>

#include "runtime/buffer.hpp"
#include "runtime/errors.hpp"
#include "runtime/floating_point.hpp"
#include "runtime/parallel.hpp"
#include "runtime/view.hpp"
#include "semiaxis/semiaxis.hpp"

namespace semiaxis::api {

inline void require_finite(bool finite) { require(finite, "the matrix holds NaN or infinity"); }

// Lives for the length of a public call.
class Call {
 public:
  explicit Call(Threads threads) : scope_(threads.count, nullptr) {
    require(threads.count >= 1 && threads.count <= 1024, "the thread count must be from 1 to 1024");
  }

 private:
  DefaultFloatingPoint mode_;
  ExecutionScope scope_;
};

template <class T>
View view_of(MatrixView<T> matrix) {
  require(matrix.rows > 0 && matrix.cols > 0, "the matrix must have rows and columns");
  require(matrix.data != nullptr, "the matrix's data is null");
  const auto fits = [](Index size, Index stride) {
    return size <= kLargestSize && std::abs(work_of(size, stride)) <= work_of(kLargestSize);
  };
  require(fits(matrix.rows, matrix.row_stride) && fits(matrix.cols, matrix.col_stride),
          "the matrix is too large");
  View view = Rows<const T>{matrix.data, matrix.rows, matrix.cols, matrix.row_stride}.view();
  view.col_stride *= matrix.col_stride;
  return view;
}

template <class T>
DenseMatrix<T> dense_matrix(Index rows, Index cols) {
  if (work_of(rows, cols) > work_of(kLargestSize)) throw std::bad_alloc();
  return {rows, cols, std::vector<T>(rows * cols)};
}

template <class T>
Rows<T> rows_of(DenseMatrix<T>& matrix) {
  return {matrix.values.data(), matrix.rows, matrix.cols, matrix.cols};
}

}  // namespace semiaxis::api
