// Plain linear algebra in extended precision, which shares no arithmetic with the core.
#pragma once

#include <limits>
#include <vector>

#include "runtime/index.hpp"
#include "semiaxis/semiaxis.hpp"

namespace semiaxis::tests {

using Exact = long double;
using Table = std::vector<std::vector<Exact>>;

template <class T>
inline constexpr Exact kEps = std::numeric_limits<T>::epsilon();

template <class T>
inline constexpr Exact kRtol = sizeof(T) == sizeof(float) ? 1e-5L : 1e-10L;

template <class T>
Table table_of(MatrixView<T> matrix) {
  Table table(matrix.rows, std::vector<Exact>(matrix.cols));
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) table[i][j] = matrix(i, j);
  }
  return table;
}

template <class T>
DenseMatrix<T> stored(const Table& table) {
  DenseMatrix<T> matrix{std::ssize(table), std::ssize(table[0]), {}};
  for (const auto& row : table) matrix.values.insert(matrix.values.end(), row.begin(), row.end());
  return matrix;
}

// Patternless entries in [-1, 1). Float holds each of them exactly.
Table noise(Index rows, Index cols, Index seed = 0);
Table diagonal(const std::vector<Exact>& entries);
Table identity(Index size);
Table transposed(const Table& table);
Table product(const Table& left, const Table& right);
Table affine(Table table, Exact factor, Exact offset = 0);
Table centred(const Table& table);

// Descending, by one-sided Jacobi.
std::vector<Exact> singular_values(const Table& table);

// Frobenius norms. Tables of different shapes are infinitely far apart.
Exact norm(const Table& table);
Exact distance(Table first, const Table& second);

}  // namespace semiaxis::tests
