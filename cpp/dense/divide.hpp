// Cuppen's divide and conquer for a tridiagonal matrix, in two phases.
//
// The first finds all eigenvalues in O(n^2), because a merge needs only the end entries of the
// eigenvectors. It records its merges, and the second makes from those just the vectors wanted. So
// a subset costs O(n^2 k), and is as orthogonal inside a cluster as the full set.
#pragma once

#include <vector>

#include "dense/eigenvectors.hpp"
#include "dense/merge.hpp"
#include "dense/tridiagonalize.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {

// A complete binary tree of blocks. Level 0 is the whole matrix, and level `depth` has the leaves.
struct MergeTree {
  Index size = 0;
  Index depth = 0;
  Slots slots;
  Matrix<double> leaf_vectors;  // A row for each slot, over its leaf's coordinates.
  std::vector<Merge> merges;    // Level by level from the top.

  static Index blocks_at(Index level) {
    return static_cast<Index>(1ULL << static_cast<unsigned>(level));
  }
  static Index merge_index(Index level, Index number) { return blocks_at(level) - 1 + number; }

  [[nodiscard]] Range block(Index level, Index number) const {
    const Index start = number * size / blocks_at(level);
    return {start, (number + 1) * size / blocks_at(level) - start};
  }

  // Calls `body(number)` for each block of a level: in parallel if that keeps all threads busy, and
  // otherwise in turn, so that each may use them all.
  template <class Body>
  void for_each_block(Index level, double work, const Body& body) const {
    const Index count = blocks_at(level);
    const int threads = threads_for(size, work);
    parallel_for(count, count >= Index{2} * threads ? threads : 1,
                 [&](Index number, int /*seat*/) { body(number); });
  }
};

// The matrix has a norm near 1, and `epsilon` is that of the result.
MergeTree divide_and_conquer(const Tridiagonal& matrix, double epsilon, bool for_vectors);

template <class T>
Eigenvectors<T> eigenvectors_of(const MergeTree& tree, Range wanted);

}  // namespace semiaxis
