// Principal components by one route, in double: the eigenvectors of the Gram matrix of the shorter
// side, and then the refined SVD, which restores what squaring lost.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "api/column_moments.hpp"
#include "dense/signs.hpp"
#include "kernels/gemm.hpp"
#include "solvers/basis.hpp"
#include "solvers/row_gram.hpp"
#include "solvers/svd.hpp"

namespace semiaxis {
namespace {

// Maps the data to Z, where the centred data is Z * 2^exponent and Z's longest column is near 1.
struct Centring {
  explicit Centring(const api::ColumnMoments& found) : map(found.scatter.cols) {
    const Index d = found.scatter.cols;
    std::optional<int> largest;
    for (Index j = 0; j < d; ++j) {
      if (found.squares(j) == 0) continue;
      const int size = std::ilogb(found.squares(j)) / 2 + found.exponents[j];
      largest = std::max(largest.value_or(size), size);
    }
    exponent = largest.value_or(0);
    for (Index j = 0; j < d; ++j) {
      const double unit = std::ldexp(1.0, -found.exponents[j]);
      const double scale =
          found.squares(j) == 0 ? 0 : std::ldexp(1.0, found.exponents[j] - exponent);
      map.set(j, unit, found.mean[j] * unit, found.mean_low[j] * unit, scale);
      total += found.squares(j) * scale * scale;
    }
  }

  FeatureMap<double> map;
  int exponent = 0;
  double total = 0;  // Of Z's squares.
};

struct RightSvd {
  std::vector<double> values;
  Matrix<double> vectors;  // In rows.
};

RightSvd right_svd(const Operand<double>& tall, Rows<double> gram, bool centred, Threads threads) {
  const Index n = gram.rows;
  const Eigenpairs<double> rough =
      eigh(MatrixView<double>{gram.data, n, n, gram.stride, 1}, threads);
  RightSvd svd{std::vector<double>(n), Matrix<double>(n, n)};
  refined_svd(tall, api::view_of(rough.vectors.view()), centred, svd.values.data(), svd.vectors);
  return svd;
}

RightSvd tall_svd(const Operand<double>& centred, Rows<double> scatter, Threads threads) {
  for (Index i = 0; i < scatter.rows; ++i) {
    for (Index j = 0; j < scatter.cols; ++j) {
      scatter[i][j] = scatter[i][j] * centred.map->scale(i) * centred.map->scale(j);
    }
  }
  return right_svd(centred, scatter, true, threads);
}

// The right vectors are the images of the left ones, made orthonormal.
RightSvd wide_svd(const Operand<double>& centred, Index count, Threads threads) {
  const Index n = centred.view.rows;
  const Matrix<double> gram(n, n);
  row_gram(centred, gram);
  RightSvd svd = right_svd(centred.transposed(), gram, false, threads);
  const Matrix<double> images(centred.view.cols, count);
  multiply<double>(centred.transposed(),
                   PackedRight<double>(svd.vectors.slice({0, count}).view().transposed()), images);
  svd.vectors = Matrix<double>(count, images.rows);
  Basis basis(svd.vectors);
  basis.load(0, images.view().transposed());
  basis.orthonormalize({0, count});
  return svd;
}

}  // namespace

template <class T>
PrincipalComponents<T> principal_components(MatrixView<T> data, Index count, Threads threads) {
  const api::Call call(threads);
  const View view = api::view_of(data);
  require(count >= 1 && count <= std::min(view.rows, view.cols),
          "the count must be from 1 to min(rows, cols)");
  const bool is_tall = view.rows >= view.cols;
  api::ColumnMoments found = api::column_moments<double>(view, is_tall);
  const Centring centring(found);
  const Operand<double> centred{view, &centring.map};
  const RightSvd svd =
      is_tall ? tall_svd(centred, found.scatter, threads) : wide_svd(centred, count, threads);

  PrincipalComponents<T> result;
  result.mean = std::move(found.mean);
  result.mean_low = std::move(found.mean_low);
  result.directions = api::dense_matrix<T>(count, view.cols);
  const Rows<T> directions = api::rows_of(result.directions);
  copy_matrix(svd.vectors.slice({0, count}).view(), directions);
  const Index freedom = view.rows - 1;
  for (Index i = 0; i < count; ++i) {
    orient(directions[i], view.cols);
    const double value = i < freedom ? svd.values[i] : 0;
    const double variance = value * value / static_cast<double>(freedom);
    result.singular_values.push_back(static_cast<T>(std::ldexp(value, centring.exponent)));
    result.variances.push_back(static_cast<T>(std::ldexp(variance, 2 * centring.exponent)));
    result.variance_ratios.push_back(
        static_cast<T>(value > 0 ? value * value / centring.total : 0));
  }
  return result;
}

template PrincipalComponents<float> principal_components(MatrixView<float>, Index, Threads);
template PrincipalComponents<double> principal_components(MatrixView<double>, Index, Threads);

}  // namespace semiaxis
