#include "kernels/sparse_bands.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"

namespace semiaxis {

SparseBands SparseBands::for_sums(const SparseView& matrix, Index wanted) {
  const Index by_columns = matrix.entries() / (tuning::kSparseEntriesPerColumn * matrix.cols);
  Index count = std::min({wanted, matrix.rows, matrix.entries() / tuning::kSparseBandEntries,
                          std::max<Index>(by_columns, 2)});
  if (!matrix.lines_are_rows) {
    // Each band starts anew in every column, which costs as much as dozens of entries.
    const Index by_runs = matrix.entries() / (tuning::kSparseEntriesPerRun * matrix.cols);
    count = std::min(count, std::max(by_runs, tuning::kLeastCrossingBands));
  }
  return {matrix, shareable(count)};
}

SparseBands SparseBands::for_rows(const SparseView& matrix) {
  if (!matrix.lines_are_rows) return for_sums(matrix);
  return {matrix, 1 + (matrix.entries() + 4 * matrix.rows) / tuning::kSparseBandEntries};
}

SparseBands::SparseBands(const SparseView& matrix, Index count)
    : matrix_(matrix), first_rows_(count + 1, matrix.rows) {
  if (matrix.lines_are_rows) {
    // Equal shares of the entries, with each row counted as a few more.
    const auto work_before = [&](Index row) { return matrix.starts[row] + 4 * row; };
    const Index share = ceil_div(work_before(matrix.rows), count);
    for (Index band = 0, row = 0; band < count; ++band) {
      while (row < matrix.rows && work_before(row) < band * share) ++row;
      first_rows_[band] = row;
    }
    return;
  }
  for (Index band = 0; band < count; ++band) first_rows_[band] = band * matrix.rows / count;
  cuts_.resize((count + 1) * matrix.cols);
  const Index tasks = ceil_div(matrix.cols, tuning::kBandRows);
  const int threads = threads_for(tasks, work_of(cuts_.size(), 8, tuning::kReadCost));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range cols = piece(matrix.cols, tuning::kBandRows, task);
    matrix.with_indices([&](const auto* indices) {
      for (Index col = cols.start; col < cols.end(); ++col) {
        const auto* cut = indices + matrix.starts[col];
        for (Index band = 0; band <= count; ++band) {
          cut = std::lower_bound(cut, indices + matrix.starts[col + 1], first_rows_[band]);
          cuts_[band * matrix.cols + col] = cut - indices;
        }
      }
    });
  });
}

}  // namespace semiaxis
