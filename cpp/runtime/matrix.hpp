#pragma once

#include <algorithm>

#include "runtime/buffer.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

// A stride of an odd number of cache lines: a column then spreads over all cache sets.
template <class T>
constexpr Index padded_stride(Index cols) {
  constexpr Index kPerLine = kCacheLine / static_cast<Index>(sizeof(T));
  return (ceil_div(cols, kPerLine) / 2 * 2 + 1) * kPerLine;
}

template <class T>
void fill(Rows<T> matrix, T value) {
  for (Index i = 0; i < matrix.rows; ++i) std::fill_n(matrix[i], matrix.cols, value);
}

// As one long row if there are no gaps between the rows, which speeds up a pass over short ones.
template <class T>
Rows<T> flattened(Rows<T> matrix) {
  if (matrix.stride != matrix.cols) return matrix;
  return {matrix.data, 1, matrix.rows * matrix.cols, 0};
}

// An owned row-major matrix whose rows start on cache lines. It starts uninitialized.
template <class T>
class Matrix : public Rows<T> {
 public:
  Matrix() = default;

  Matrix(Index row_count, Index col_count)
      : Rows<T>{nullptr, row_count, col_count, padded_stride<T>(col_count)},
        storage_(work_of(row_count, this->stride) > work_of(kLargestSize)
                     ? kLargestSize + 1
                     : row_count * this->stride) {
    this->data = storage_.data();
  }

  // Zeroes the padding too, so that whole vectors can be read past the end of a row.
  static Matrix zeros(Index row_count, Index col_count) {
    Matrix matrix(row_count, col_count);
    std::fill_n(matrix.data, row_count * matrix.stride, T{0});
    return matrix;
  }

 private:
  Buffer<T> storage_;
};

// Copies the lower triangle over the upper one, in blocks that stay in cache.
template <class T>
void mirror_lower(Rows<T> matrix) {
  constexpr Index kBlock = 16;
  for (Index first = 0; first < matrix.rows; first += kBlock) {
    const Index last = std::min(first + kBlock, matrix.rows);
    for (Index j = 0; j < last; ++j) {
      for (Index i = std::max(first, j + 1); i < last; ++i) matrix[j][i] = matrix[i][j];
    }
  }
}

}  // namespace semiaxis
