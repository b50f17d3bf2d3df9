#include "dense/reflectors.hpp"

#include <algorithm>

#include "dense/signs.hpp"
#include "kernels/pack.hpp"
#include "kernels/tile.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

constexpr Index kRows = tuning::kTileRows;
constexpr Index kStep = 8;  // Block sizes are multiples of this, and so of kRows.

// Calls `finish(row, v, sum)` for kRows rows of  left * right,  from `row` on. The left operand's
// entry (i, k) is left[i * row_stride + k * depth_stride].
template <class T, Index kVectors, class Finish>
SEMIAXIS_FLATTEN void multiply_rows(const T* left, Index row_stride, Index depth_stride, Index row,
                                    Range depth, const T* right, Index right_stride,
                                    ReadAhead& read_ahead, const Finish& finish) {
  left += row * row_stride;
  multiply_tile<T, kRows, kVectors>(
      depth, [=](Index i, Index k) { return left[i * row_stride + k * depth_stride]; },
      [=](Index k, Index v) { return Vec<T>::load(right + k * right_stride + v * kLanes<T>); },
      read_ahead, [=](Index i, Index v, Vec<T> sum) { finish(row + i, v, sum); });
}

// With the reflectors applied in order, row i of S is  tau_i (e_i - sum over j < i of (v_i . v_j)
// S_j).
template <class T>
void build_factor(Rows<T> vectors, const T* taus, Index count, Rows<T> factor) {
  const Index width = vectors.cols;
  const Matrix<T> overlaps(width, width);
  ReadAhead idle;
  for (Index row = 0; row < width; row += kRows) {
    for (Index col = 0; col < row + kRows - 1; col += kLanes<T>) {
      multiply_rows<T, 1>(vectors.data, 1, vectors.stride, row, {0, vectors.rows},
                          vectors.data + col, vectors.stride, idle,
                          [&](Index i, Index /*v*/, Vec<T> sum) { sum.store(overlaps[i] + col); });
    }
  }
  fill(factor, T{0});
  for (Index i = 0; i < count; ++i) {
    for (Index col = 0; col < i; col += kLanes<T>) {
      Vec<T> sum = Vec<T>::zero();
      for (Index j = col; j < i; ++j) {
        sum = mul_add(Vec<T>::all(overlaps[i][j]), Vec<T>::load(factor[j] + col), sum);
      }
      (sum * Vec<T>::all(-taus[i])).store(factor[i] + col);
    }
    factor[i][i] = taus[i];
  }
}

// panel -= V (S (V' panel)). A row of the panel is kVectors vectors.
template <class T, Index kVectors>
void reflect(const typename Reflectors<T>::Block& block, const View& upcoming, T* panel) {
  constexpr Index kWidth = kVectors * kLanes<T>;
  const Rows<T> vectors = block.vectors;
  alignas(kCacheLine) std::array<T, tuning::kReflectorBlock * kWidth> along;
  alignas(kCacheLine) std::array<T, tuning::kReflectorBlock * kWidth> scaled;
  const auto store_in = [](T* target) {
    return [=](Index i, Index v, Vec<T> sum) { sum.store(target + i * kWidth + v * kLanes<T>); };
  };
  ReadAhead read_ahead(upcoming, 2 * vectors.rows * vectors.cols / kRows);
  for (Index row = 0; row < vectors.cols; row += kRows) {
    multiply_rows<T, kVectors>(vectors.data, 1, vectors.stride, row, {0, vectors.rows}, panel,
                               kWidth, read_ahead, store_in(along.data()));
  }
  for (Index row = 0; row < vectors.cols; row += kRows) {
    multiply_rows<T, kVectors>(block.factor.data, block.factor.stride, 1, row, {0, row + kRows},
                               along.data(), kWidth, read_ahead, store_in(scaled.data()));
  }
  for (Index row = 0; row < vectors.rows; row += kRows) {
    multiply_rows<T, kVectors>(vectors.data, vectors.stride, 1, row, {0, vectors.cols},
                               scaled.data(), kWidth, read_ahead,
                               [=](Index i, Index v, Vec<T> sum) {
                                 T* at = panel + i * kWidth + v * kLanes<T>;
                                 (Vec<T>::load(at) - sum).store(at);
                               });
  }
}

// Puts the vectors `cols` in the columns of the panel, whose spare rows and columns become zero.
template <class T>
void gather(const Eigenvectors<T>& vectors, Range cols, Rows<T> panel) {
  const Index n = vectors.rows.cols;
  for (Index col = 0; col < cols.size; col += kLanes<T>) {
    for_each_vector<T>({0, n}, [&](auto at) {
      Square<T> square;
      unrolled<kLanes<T>>([&](auto j) {
        square[j] = col + j < cols.size ? at.load(vectors.rows[vectors.order[cols.start + col + j]])
                                        : Vec<T>::zero();
      });
      transpose<T>(square);
      unrolled<kLanes<T>>([&](auto i) { square[i].store(panel[at.start + i] + col); });
    });
  }
  fill(panel.slice({n, panel.rows - n}), T{0});
}

template <class T>
void write_oriented(Rows<T> panel, Rows<T> result) {
  std::array<Vec<T>, tuning::kTileVectors> signs;
  for (Index col = 0; col < result.cols; col += kLanes<T>) {
    signs[col / kLanes<T>] =
        orienting_signs<Vec<T>>(result.rows, [&](Index i) { return Vec<T>::load(panel[i] + col); });
  }
  for (Index i = 0; i < result.rows; ++i) {
    for_each_vector<T>({0, result.cols}, [&](auto at) {
      at.store(result[i],
               with_signs(Vec<T>::load(panel[i] + at.start), signs[at.start / kLanes<T>]));
    });
  }
}

}  // namespace

template <class T>
Reflectors<T>::Reflectors(Rows<T> lower, Index n, const T* taus) : size_(n) {
  // The zeros in a block waste work in proportion to its width over n.
  const Index width = std::clamp(round_down(n / 8, kStep), 2 * kStep, tuning::kReflectorBlock);
  const Index stride = round_up(width, kLanes<T>);
  const Index count = ceil_div(n, width);
  // The first block is the narrow one, as its vectors are the shortest.
  const auto rows_of = [&](Index b) {
    const Index end = n - (count - 1 - b) * width;
    return Range{std::max<Index>(end - width, 0), std::min(end, width)};
  };
  Index total = 0;
  for (Index b = 0; b < count; ++b) total += (round_up(rows_of(b).end(), kRows) + width) * stride;
  T* memory = storage_.reserve(total);
  for (Index b = 0; b < count; ++b) {
    const Index cols = round_up(rows_of(b).size, kStep);
    const Rows<T> vectors{memory, round_up(rows_of(b).end(), kRows), cols, stride};
    blocks_.push_back({vectors, {vectors[vectors.rows], cols, stride, stride}});
    memory = vectors[vectors.rows + width];
  }

  const int threads = threads_for(count, work_of(n, n, width / 2 + tuning::kReadCost));
  parallel_for(count, threads, [&](Index task, int /*seat*/) {
    const Index b = count - 1 - task;
    const Range rows = rows_of(b);
    const Rows<T> vectors = blocks_[b].vectors;
    const Index clear_from = rows.size == stride ? rows.start : 0;
    std::fill(vectors[clear_from], vectors[vectors.rows], T{0});
    copy_matrix(lower.block(rows, {0, rows.start}).view().transposed(),
                vectors.block({0, rows.start}, {0, rows.size}));
    for (Index j = 0; j < rows.size; ++j) {
      for (Index i = rows.start; i < rows.start + j; ++i) vectors[i][j] = lower[rows.start + j][i];
    }
    build_factor(vectors, taus + rows.start, rows.size, blocks_[b].factor);
  });
}

template <class T>
void Reflectors<T>::apply(const Eigenvectors<T>& vectors, Rows<T> result) const {
  const Index strips = ceil_div(result.cols, kLanes<T>);
  const int threads = threads_for(strips, work_of(size_, size_, strips, kLanes<T>));
  // No vector's result depends on its panel, so the panels may follow the thread count.
  const Index tasks = std::min(strips, round_up(ceil_div(strips, tuning::kTileVectors), threads));
  const Index panel_rows = round_up(size_, std::max(kLanes<T>, kRows));
  std::vector<Buffer<T>> panels(threads);
  parallel_for(tasks, threads, [&](Index task, int seat) {
    const Index first = task * strips / tasks;
    const Index width = (task + 1) * strips / tasks - first;
    const Range cols = Range{0, result.cols}.part(first * kLanes<T>, width * kLanes<T>);
    const Rows<T> panel{panels[seat].reserve(panel_rows * ceil_div(strips, tasks) * kLanes<T>),
                        panel_rows, width * kLanes<T>, width * kLanes<T>};
    gather(vectors, cols, panel);
    with_tile_width(width, [&]<Index kVectors>() {
      for (std::size_t b = 0; b < blocks_.size(); ++b) {
        reflect<T, kVectors>(blocks_[b],
                             b + 1 < blocks_.size() ? blocks_[b + 1].vectors.view() : View{},
                             panel.data);
      }
    });
    write_oriented(panel, result.block({0, size_}, cols));
  });
}

template class Reflectors<float>;
template class Reflectors<double>;

}  // namespace semiaxis
