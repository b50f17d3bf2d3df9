#pragma once

#include <vector>

#include "runtime/matrix.hpp"

namespace semiaxis {

// Eigenvectors of a tridiagonal matrix: the j-th one wanted is row `order[j]` of `rows`.
template <class T>
struct Eigenvectors {
  Matrix<T> rows;
  std::vector<Index> order;
};

}  // namespace semiaxis
