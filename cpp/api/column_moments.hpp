#pragma once

#include <vector>

#include "api/boundary.hpp"
#include "runtime/matrix.hpp"
#include "solvers/moments.hpp"

namespace semiaxis::api {

// Owns what `Moments` points to.
struct ColumnMoments {
  Matrix<double> scatter;
  std::vector<double> mean;
  std::vector<double> mean_low;
  std::vector<int> exponents;

  [[nodiscard]] double squares(Index j) const { return scatter[scatter.rows == 1 ? 0 : j][j]; }
};

// With products in T. Without `cross`, the scatter is only its diagonal.
template <class T>
ColumnMoments column_moments(const View& data, bool cross) {
  require(data.rows > 1, "at least two samples are needed");
  const Index d = data.cols;
  ColumnMoments found{Matrix<double>(cross ? d : 1, d), std::vector<double>(d),
                      std::vector<double>(d), std::vector<int>(d)};
  const Moments places{found.mean.data(), found.mean_low.data(), found.exponents.data(),
                       found.scatter};
  require_finite(moments<T>(data, nullptr, places).has_value());
  return found;
}

}  // namespace semiaxis::api
