// How a sweep is cut into tasks. It depends on the shape alone.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/tuning.hpp"

namespace semiaxis {

enum class Products : std::uint8_t { kRounded, kNoisy, kExact };

template <class T>
struct SweepPlan {
  static constexpr Index kColumnStep = std::max(kLanes<T>, tuning::kTileRows);

  Products products;
  Index block_cols = 0;
  Index chunk_rows = 0;
  Index chunks = 0;
  Index depth = 0;                              // Rows packed at a time.
  std::vector<std::pair<Index, Index>> blocks;  // Of the lower triangle.
  double work = 0;

  SweepPlan(Index rows, Index cols, bool with_gram, Products kind) : products(kind) {
    const bool is_noisy = kind == Products::kNoisy;
    work = work_of(rows, cols, (with_gram ? cols / 2 : 0) + tuning::kReadCost);
    const auto tasks = static_cast<Index>(
        std::clamp(work / tuning::kGramTaskMinWork, 1.0, static_cast<double>(tuning::kGramTasks)));
    const Index most_chunks = std::max<Index>(
        1,
        is_noisy
            ? static_cast<Index>(std::bit_floor<std::size_t>(rows / tuning::kShortTaskMinRows))
            : rows / std::clamp(2 * cols, tuning::kGramTaskMinRows, tuning::kWideGramTaskMinRows));
    const Index spare = is_noisy ? tuning::kShortSpareTasks : tuning::kGramSpareTasks;
    const auto count_blocks = [&] {
      const Index across = ceil_div(cols, block_cols);
      return with_gram ? across * (across + 1) / 2 : across;
    };
    // Narrower blocks pack each column more often, so they serve only when rows are too few.
    Index limit = kind == Products::kRounded ? tuning::kGramColumns : tuning::kShortColumns;
    do {
      block_cols = even_piece(cols, limit, kColumnStep);
      limit /= 2;
    } while (limit >= tuning::kGramMinColumns && most_chunks * count_blocks() * spare < tasks);

    const Index wanted = std::min(most_chunks, ceil_div(tasks, count_blocks()));
    // Noisy chunks are few, so a short last one would leave a thread idle for long.
    chunk_rows = even_piece(rows, std::min(ceil_div(rows, wanted), tuning::kGramTaskMaxRows),
                            is_noisy ? 2 : kLanes<T>);
    chunks = ceil_div(rows, chunk_rows);
    depth = std::min(chunk_rows, tuning::kGramDepth<T> * (cols <= tuning::kGramNarrow<T> ? 2 : 1));
    // Each panel costs a pass over the sums, so none should be short.
    if (is_noisy) depth = even_piece(chunk_rows, depth + tuning::kShortRun, tuning::kShortRun);
    if (kind == Products::kExact) depth = std::min(depth, tuning::kExactDepth);
    for (Index i = 0; i * block_cols < cols; ++i) {
      for (Index j = with_gram ? 0 : i; j <= i; ++j) blocks.emplace_back(i, j);
    }
  }
};

}  // namespace semiaxis
