#pragma once

#include <algorithm>
#include <atomic>

#include "runtime/parallel.hpp"

namespace semiaxis {

// Calls `rotate(i, j)` on each pair i < j of `count` rows, and returns whether any call gave true.
// Blocks a and b meet in round (a + b) mod blocks, so the pairs of a round share no rows.
template <class Rotate>
bool sweep_pairs(Index count, Index block, double pair_work, const Rotate& rotate) {
  const Index blocks = ceil_div(count, block);
  const int threads = threads_for(blocks / 2, work_of(count, block, pair_work));
  std::atomic<bool> any_rotated{false};
  for (Index round = 0; round < blocks; ++round) {
    parallel_for(blocks, threads, [&](Index a, int /*seat*/) {
      const Index b = (round + blocks - a) % blocks;
      if (a > b) return;
      const Range first = piece(count, block, a);
      const Range second = piece(count, block, b);
      bool rotated = false;
      for (Index i = first.start; i < first.end(); ++i) {
        for (Index j = std::max(i + 1, second.start); j < second.end(); ++j) {
          rotated = rotate(i, j) || rotated;
        }
      }
      if (rotated) any_rotated = true;
    });
  }
  return any_rotated;
}

}  // namespace semiaxis
