// The second phase of divide and conquer. Small blocks get all their vectors, from the leaves up.
// Blocks much larger than the number wanted pass coefficients down to those instead.
#include <algorithm>
#include <numeric>
#include <span>

#include "dense/divide.hpp"
#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {
namespace {

// The eigenvectors `roots` of a merge's secular problem, in rows.
template <class T>
void fill_mixing(const Merge& merge, Range roots, Rows<T> target) {
  Buffer<double> scratch(merge.secular.size());
  for (Index i = 0; i < roots.size; ++i) {
    merge.secular.eigenvector(roots.start + i, scratch.data(), target[i]);
  }
}

// Turns the vectors of the two halves, on the diagonal of `vectors`, into those of the block.
template <class T>
void merge_vectors(const Merge& merge, Rows<T> vectors) {
  const Index size = merge.block.size;
  for (const auto& [x, y, cosine, sine] : merge.rotations) {
    rotate(vectors[x], vectors[y], static_cast<T>(cosine), static_cast<T>(sine), size);
  }
  const Index count = merge.secular.size();
  const Range first_cols{0, merge.split};
  const Range second_cols{merge.split, size - merge.split};
  const Range first_poles{0, count - merge.second_half_only};
  const Range second_poles{merge.first_half_only, count - merge.first_half_only};
  const std::span<const Index> mixed(merge.mixed);
  const PackedRight<T> first(vectors.block({0, size}, first_cols), mixed.first(first_poles.size));
  const PackedRight<T> second(vectors.block({0, size}, second_cols), mixed.last(second_poles.size));
  for (const auto& [from, to] : merge.moves) std::copy_n(vectors[from], size, vectors[to]);

  const int threads = threads_for(ceil_div(count, tuning::kTileRows),
                                  work_of(count, count, size / 2 + tuning::kDivisionCost));
  const Index task_rows = even_piece(ceil_div(count, threads == 1 ? 1 : Index{2} * threads),
                                     tuning::kProductRows, tuning::kTileRows);
  std::vector<Matrix<T>> scratch(threads);
  parallel_for(ceil_div(count, task_rows), threads, [&](Index task, int seat) {
    if (scratch[seat].rows == 0) scratch[seat] = Matrix<T>(task_rows, count);
    const Range roots = piece(count, task_rows, task);
    const Rows<T> mixing = scratch[seat].slice({0, roots.size});
    fill_mixing(merge, roots, mixing);
    multiply(Operand<T>{mixing.block({0, roots.size}, first_poles).view()}, first,
             vectors.block(roots, first_cols));
    multiply(Operand<T>{mixing.block({0, roots.size}, second_poles).view()}, second,
             vectors.block(roots, second_cols));
  });
}

// All the vectors of each block at level `top`: a row for each slot, over the block's coordinates.
template <class T>
Matrix<T> block_vectors(const MergeTree& tree, Index top) {
  Matrix<T> vectors(tree.size, ceil_div(tree.size, MergeTree::blocks_at(top)));
  const auto square_of = [&](Index level, Index number) {
    const Range block = tree.block(level, number);
    const Index first_col =
        block.start - tree.block(top, number / MergeTree::blocks_at(level - top)).start;
    return vectors.block(block, {first_col, block.size});
  };
  tree.for_each_block(tree.depth, work_of(tree.size, vectors.cols, tuning::kReadCost / 2),
                      [&](Index number) {
                        const Range leaf = tree.block(tree.depth, number);
                        const Rows<T> square = square_of(tree.depth, number);
                        std::fill_n(vectors[leaf.start], leaf.size * vectors.stride, T{0});
                        for (Index i = 0; i < leaf.size; ++i) {
                          for (Index j = 0; j < leaf.size; ++j) {
                            square[i][j] = static_cast<T>(tree.leaf_vectors[leaf.start + i][j]);
                          }
                        }
                      });
  for (Index level = tree.depth - 1; level >= top; --level) {
    const Index size = tree.block(level, 0).size;
    tree.for_each_block(level, work_of(tree.size, size + 32, size / 2 + 32), [&](Index number) {
      merge_vectors(tree.merges[MergeTree::merge_index(level, number)], square_of(level, number));
    });
  }
  return vectors;
}

// Rewrites a combination of a block's vectors as one of its halves' vectors, given `on_poles`, what
// the mixed part of it comes to.
template <class T>
void hand_to_halves(const Merge& merge, const T* on_poles, T* coefficients) {
  for (const auto& [from, to] : merge.moves) coefficients[from] = coefficients[to];
  for (Index j = 0; j < merge.secular.size(); ++j) coefficients[merge.mixed[j]] = on_poles[j];
  for (Index r = std::ssize(merge.rotations) - 1; r >= 0; --r) {
    const auto& [x, y, cosine, sine] = merge.rotations[r];
    const double on_x = coefficients[x];
    const double on_y = coefficients[y];
    coefficients[x] = static_cast<T>(cosine * on_x + sine * on_y);
    coefficients[y] = static_cast<T>(cosine * on_y - sine * on_x);
  }
}

// The wanted vectors of the whole matrix, as combinations of those of its halves.
template <class T>
Matrix<T> top_coefficients(const MergeTree& tree, Range wanted) {
  const Merge& merge = tree.merges.front();
  auto coefficients = Matrix<T>::zeros(wanted.size, tree.size);
  const Matrix<T> on_poles(1, merge.secular.size());
  for (Index i = 0; i < wanted.size; ++i) {
    const Index slot = tree.slots.ascending[wanted.start + i];
    if (slot < merge.secular.size()) {
      fill_mixing<T>(merge, {slot, 1}, on_poles);
    } else {
      fill<T>(on_poles, 0);
      coefficients[i][slot] = 1;
    }
    hand_to_halves(merge, on_poles[0], coefficients[i]);
  }
  return coefficients;
}

template <class T>
void pass_down(const Merge& merge, Rows<T> coefficients) {
  const Index count = merge.secular.size();
  const Matrix<T> on_poles = Matrix<T>::zeros(coefficients.rows, count);
  const Matrix<T> mixing(std::min(count, tuning::kProductDepth<T>), count);
  for (Index first = 0; first < count; first += mixing.rows) {
    const Range roots = Range{0, count}.part(first, mixing.rows);
    fill_mixing<T>(merge, roots, mixing);
    multiply<T>(Operand<T>{coefficients.block({0, coefficients.rows}, roots).view()},
                PackedRight<T>(mixing.slice({0, roots.size}).view()), on_poles, Update::kAdd);
  }
  for (Index i = 0; i < coefficients.rows; ++i) hand_to_halves(merge, on_poles[i], coefficients[i]);
}

}  // namespace

template <class T>
Eigenvectors<T> eigenvectors_of(const MergeTree& tree, Range wanted) {
  // A merge of size m costs m^3 / 2 for all its vectors, and m^2 k to pass k of them down.
  Index top = 0;
  while (top < tree.depth && tree.block(top, 0).size > 2 * wanted.size) ++top;
  Matrix<T> basis = block_vectors<T>(tree, top);
  if (top == 0) {
    const auto first = tree.slots.ascending.begin() + wanted.start;
    return {std::move(basis), {first, first + wanted.size}};
  }

  Eigenvectors<T> result{top_coefficients<T>(tree, wanted), std::vector<Index>(wanted.size)};
  std::iota(result.order.begin(), result.order.end(), Index{0});
  const Range all{0, wanted.size};
  for (Index level = 1; level <= top; ++level) {
    const double work =
        work_of(tree.size, tree.block(level, 0).size, wanted.size + 2 * tuning::kDivisionCost);
    tree.for_each_block(level, work, [&](Index number) {
      const Range block = tree.block(level, number);
      const Rows<T> coefficients = result.rows.block(all, block);
      if (level < top) {
        pass_down(tree.merges[MergeTree::merge_index(level, number)], coefficients);
      } else {
        multiply_in_place(coefficients, PackedRight<T>(basis.block(block, {0, block.size}).view()));
      }
    });
  }
  return result;
}

template Eigenvectors<float> eigenvectors_of(const MergeTree&, Range);
template Eigenvectors<double> eigenvectors_of(const MergeTree&, Range);

}  // namespace semiaxis
