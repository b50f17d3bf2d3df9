#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dense/divide.hpp"
#include "dense/qr_iteration.hpp"
#include "kernels/tuning.hpp"

namespace semiaxis {
namespace {

using V = Vec<double>;
constexpr Index kLeaf = tuning::kLeafSize;
constexpr Index kGroupSize = kLanes<double>;

// One leaf in each lane. A shorter leaf is padded with zeros, which no rotation touches.
class LeafGroup {
 public:
  LeafGroup(const Tridiagonal& matrix, MergeTree& tree, Range leaves)
      : tree_(tree), leaves_(leaves), size_(ceil_div(tree.size, MergeTree::blocks_at(tree.depth))) {
    std::array<std::array<double, kGroupSize>, kLeaf> diagonal{};
    std::array<std::array<double, kGroupSize>, kLeaf> beside{};
    for (Index lane = 0; lane < leaves.size; ++lane) {
      const Range leaf = tree.block(tree.depth, leaves.start + lane);
      for (Index i = 0; i < leaf.size; ++i) diagonal[i][lane] = matrix.diagonal[leaf.start + i];
      for (Index i = 0; i + 1 < leaf.size; ++i) beside[i][lane] = matrix.beside[leaf.start + i];
      // The rank-one parts that the merges put back.
      if (leaf.start > 0) diagonal[0][lane] -= std::abs(matrix.beside[leaf.start - 1]);
      diagonal[leaf.size - 1][lane] -= std::abs(matrix.beside[leaf.end() - 1]);
    }
    for (Index i = 0; i < kLeaf; ++i) {
      diagonal_[i] = V::load(diagonal[i].data());
      beside_[i] = V::load(beside[i].data());
    }
  }

  void solve() {
    std::array<V, kLeaf * kLeaf> storage;
    std::array<V, kLeaf> scratch;
    const Rows<V> vectors{storage.data(), size_, size_, kLeaf};
    set_identity_lanes(vectors);
    QrIteration<Vec<double>>(diagonal_.data(), beside_.data(), scratch.data(), size_)
        .run([&](Index i, V cosine, V sine) {
          rotate_lanes(vectors[i], vectors[i + 1], cosine, sine, size_);
        });
    for (Index lane = 0; lane < leaves_.size; ++lane) store(lane, vectors);
  }

 private:
  void store(Index lane, Rows<V> vectors) {
    const Range leaf = tree_.block(tree_.depth, leaves_.start + lane);
    Slots& slots = tree_.slots;
    double* values = slots.values.data() + leaf.start;
    for (Index i = 0; i < leaf.size; ++i) {
      double* vector = tree_.leaf_vectors[leaf.start + i];
      for (Index j = 0; j < leaf.size; ++j) vector[j] = lane_of(vectors[i][j], lane);
      values[i] = lane_of(diagonal_[i], lane);
      slots.first_entries[leaf.start + i] = vector[0];
      slots.last_entries[leaf.start + i] = vector[leaf.size - 1];
    }
    Index* ascending = slots.ascending.data() + leaf.start;
    std::iota(ascending, ascending + leaf.size, Index{0});
    std::sort(ascending, ascending + leaf.size,
              [&](Index a, Index b) { return values[a] < values[b]; });
  }

  MergeTree& tree_;
  Range leaves_;
  Index size_;
  std::array<V, kLeaf> diagonal_;
  std::array<V, kLeaf> beside_;
};

}  // namespace

MergeTree divide_and_conquer(const Tridiagonal& matrix, double epsilon, bool for_vectors) {
  const Index n = matrix.size();
  MergeTree tree;
  tree.size = n;
  while (MergeTree::blocks_at(tree.depth) * kLeaf < n) ++tree.depth;
  tree.slots = {std::vector<double>(n), std::vector<double>(n), std::vector<double>(n),
                std::vector<Index>(n)};
  tree.leaf_vectors = Matrix<double>(n, kLeaf);
  const Index leaves = MergeTree::blocks_at(tree.depth);
  tree.merges.resize(leaves - 1);

  const Index groups = ceil_div(leaves, kGroupSize);
  parallel_for(
      groups,
      threads_for(groups, work_of(groups, tuning::kLeafSteps, kLeaf, kLeaf, tuning::kDivisionCost)),
      [&](Index group, int /*seat*/) {
        LeafGroup(matrix, tree, piece(leaves, kGroupSize, group)).solve();
      });

  for (Index level = tree.depth - 1; level >= 0; --level) {
    const double work = work_of(n, tree.block(level, 0).size + 32, 7, tuning::kDivisionCost);
    tree.for_each_block(level, work, [&](Index number) {
      Merge& merge = tree.merges[MergeTree::merge_index(level, number)];
      merge.block = tree.block(level, number);
      merge.split = tree.block(level + 1, 2 * number).size;
      merge_halves(merge, matrix.beside[merge.block.start + merge.split - 1], tree.slots,
                   {epsilon, level > 0, for_vectors});
    });
  }
  return tree;
}

}  // namespace semiaxis
