#include "analysis/split.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

void measure_rows(Rows<double> block, double* squares) {
  for (Index i = 0; i < block.rows; ++i) squares[i] = dot(block[i], block[i], block.cols);
}

}  // namespace

void split_squares(const Operand<double>& operand, const View& matrix, const View* back,
                   Rows<double> squares, Rows<double> residuals) {
  const Index rows = operand.view.rows;
  const Index features = operand.view.cols;
  const PackedRight<double> forward(matrix);
  std::optional<PackedRight<double>> backward;
  if (back != nullptr) backward.emplace(*back);

  // A block stays in the cache, unless it needs more rows to repay reading the matrices.
  const Index wanted = std::max(tuning::kSplitElements / features, matrix.cols);
  const Index block_rows = std::min(
      rows, round_up(std::clamp<Index>(wanted, 1, 2 * tuning::kProductRows), tuning::kTileRows));
  const Index task_rows = block_rows * tuning::kSplitBlocks;
  const Index tasks = ceil_div(rows, task_rows);
  const int threads = threads_for(tasks, work_of(rows, features, matrix.cols + tuning::kReadCost));
  const Index stride = padded_stride<double>(features);
  std::vector<Buffer<double>> scratch(threads);

  parallel_for(tasks, threads, [&](Index task, int seat) {
    double* memory = scratch[seat].reserve(block_rows * (stride + matrix.cols));
    const Range span = piece(rows, task_rows, task);
    for (Index offset = 0; offset < span.size; offset += block_rows) {
      const Range part = span.part(offset, block_rows);
      const Rows<double> block{memory, part.size, features, stride};
      const Rows<double> scores{memory + block_rows * stride, part.size, matrix.cols, matrix.cols};
      if (backward) {
        pack(operand, part, {0, features}, Strips<double>::row_major(memory, stride));
        multiply(Operand<double>{block.view()}, forward, scores);
        multiply(Operand<double>{scores.view()}, *backward, block, Update::kAdd);
        measure_rows(block, squares[1] + part.start);
        if (residuals.rows > 0) copy_matrix(block.view(), residuals.slice(part));
      } else {
        multiply(operand.slice(part), forward, scores);
        std::fill_n(squares[1] + part.start, part.size, 0.0);
      }
      measure_rows(scores, squares[0] + part.start);
    }
  });
}

}  // namespace semiaxis
