#include "kernels/matvec.hpp"

#include <algorithm>
#include <array>

#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

using Staging = std::array<double, tuning::kStagedElements>;

void multiply_by_rows(const View& matrix, const double* x, double* y) {
  Staging staging;
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index first = 0; first < matrix.cols; first += tuning::kStagedElements) {
      const Range cols = Range{0, matrix.cols}.part(first, tuning::kStagedElements);
      y[i] += dot(read_rows(matrix.block({i, 1}, cols), staging.data()).data, x + first, cols.size);
    }
  }
}

void multiply_by_columns(const View& matrix, const double* x, double* y) {
  Staging staging;
  for (Index j = 0; j < matrix.cols; ++j) {
    const View column = matrix.block({0, matrix.rows}, {j, 1}).transposed();
    add_multiple(x[j], read_rows(column, staging.data()).data, y, matrix.rows);
  }
}

}  // namespace

void matvec(const View& matrix, const double* x, double* y) {
  const bool by_rows = matrix.runs_along_rows();
  const Index task_rows = by_rows ? std::clamp(tuning::kMatvecElements / (matrix.cols + 1),
                                               Index{1}, tuning::kMatvecRows)
                                  : tuning::kMatvecColumnLength;
  const Index tasks = ceil_div(matrix.rows, task_rows);
  const int threads = threads_for(tasks, work_of(matrix.rows, matrix.cols, tuning::kReadCost / 2));
  std::fill_n(y, matrix.rows, 0.0);
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range rows = piece(matrix.rows, task_rows, task);
    (by_rows ? multiply_by_rows : multiply_by_columns)(matrix.block(rows, {0, matrix.cols}), x,
                                                       y + rows.start);
  });
}

}  // namespace semiaxis
