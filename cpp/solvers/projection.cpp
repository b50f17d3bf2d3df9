#include "solvers/projection.hpp"

#include <atomic>
#include <cmath>
#include <vector>

#include "kernels/gemm.hpp"
#include "kernels/sparse_product.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

template <class T>
bool is_finite(Rows<T> matrix) {
  const Rows<T> rows = flattened(matrix);
  for (Index i = 0; i < rows.rows; ++i) {
    if (std::isnan(peak_magnitude(rows[i], rows.cols))) return false;
  }
  return true;
}

template <class T>
bool project_bands(const SparseBands& bands, const View& matrix, const double* bias,
                   Rows<T> result) {
  const Index width = sparse_width(matrix.cols);
  const Range cols{0, matrix.cols};
  Buffer<double> storage(matrix.rows * width, 0.0);
  const Rows<double> right{storage.data(), matrix.rows, width, width};
  copy_matrix(matrix, right.block({0, matrix.rows}, cols));

  const int threads = threads_for(
      bands.count(), work_of(bands.matrix().entries() + result.rows, width + tuning::kReadCost));
  std::vector<Buffer<double>> scratch(threads);
  std::atomic<bool> finite{true};
  parallel_for(bands.count(), threads, [&](Index band, int seat) {
    check_interrupt();
    const Range rows = bands.rows(band);
    const Rows<double> sums{scratch[seat].reserve(rows.size * width), rows.size, width, width};
    fill(flattened(sums), 0.0);
    add_band_product(bands, band, right, sums);
    for (Index i = 0; i < rows.size; ++i) add_multiple(1.0, bias, sums[i], matrix.cols);
    convert(sums.block({0, rows.size}, cols).view(), result.slice(rows));
    if (!is_finite(result.slice(rows))) finite = false;
  });
  return finite;
}

}  // namespace

template <class T>
bool project(const Operand<T>& operand, const View& matrix, const T* bias, Rows<T> result,
             const T* factors) {
  std::atomic<bool> finite{true};
  const auto finish = [&](Rows<T> block) {
    for (Index i = 0; factors != nullptr && i < block.rows; ++i) {
      for_each_vector<T>({0, block.cols}, [&](auto at) {
        at.store(block[i], at.load(block[i]) * at.load(factors));
      });
    }
    for (Index i = 0; bias != nullptr && i < block.rows; ++i) {
      add_multiple(T{1}, bias, block[i], block.cols);
    }
    if (!is_finite(block)) finite = false;
  };
  const bool is_one_sample = result.rows == 1 && operand.map != nullptr &&
                             !operand.features_are_rows && operand.sample_factors == nullptr;
  if (is_one_sample && is_readable_in_place<T>(matrix)) {
    multiply_row<T>(operand.view, *operand.map, read_rows<T>(matrix, nullptr), result.data);
    finish(result);
  } else {
    multiply<T>(operand, PackedRight<T>(matrix), result, Update::kAssign, finish);
  }
  return finite;
}

template <class T>
bool project(const SparseView& sparse, const View& matrix, const double* bias, Rows<T> result) {
  const SparseBands bands = SparseBands::for_rows(sparse);
  // A band of a matrix stored by columns may be long, so its sums must be narrow.
  const Index step = even_piece(matrix.cols, tuning::kSparseProjectedVectors, tuning::kSparseWidth);
  for (Index first = 0; first < matrix.cols; first += step) {
    const Range cols = Range{0, matrix.cols}.part(first, step);
    if (!project_bands(bands, matrix.block({0, matrix.rows}, cols), bias + first,
                       result.block({0, result.rows}, cols))) {
      return false;
    }
  }
  return true;
}

template bool project(const SparseView&, const View&, const double*, Rows<float>);
template bool project(const SparseView&, const View&, const double*, Rows<double>);
template bool project(const Operand<float>&, const View&, const float*, Rows<float>, const float*);
template bool project(const Operand<double>&, const View&, const double*, Rows<double>,
                      const double*);

}  // namespace semiaxis
