#include "kernels/gemm.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/read_ahead.hpp"
#include "kernels/tile.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// A constant, so that the rows of a tile are at fixed offsets from one pointer.
template <class T>
constexpr Index kLeftStride = padded_stride<T>(tuning::kProductDepth<T>);

template <class T>
Index depth_of_a_block(Index depth) {
  return even_piece(depth, tuning::kProductDepth<T>, kLanes<T>);
}

// `target` may be smaller than the tile.
template <class T, Index kRows, Index kVectors>
SEMIAXIS_FLATTEN void update_tile(const T* left, const T* right, Index strip_stride, Index depth,
                                  Rows<T> target, Update update, ReadAhead& read_ahead) {
  const auto left_at = [=](Index i, Index k) { return left[i * kLeftStride<T> + k]; };
  const auto right_at = [=](Index k, Index v) {
    return Vec<T>::load(right + v * strip_stride + k * kLanes<T>);
  };
  const bool assign = update == Update::kAssign;
  const Index last_lanes = target.cols - (kVectors - 1) * kLanes<T>;
  multiply_tile<T, kRows, kVectors>(
      {0, depth}, left_at, right_at, read_ahead, [&](Index i, Index v, Vec<T> sum) {
        if (i >= target.rows) return;
        T* to = target[i] + v * kLanes<T>;
        if (v < kVectors - 1 || last_lanes == kLanes<T>) {
          (assign ? sum : sum + Vec<T>::load(to)).store(to);
        } else {
          (assign ? sum : sum + Vec<T>::load_first(to, last_lanes)).store_first(to, last_lanes);
        }
      });
}

template <class T>
void multiply_block(const T* left, const Strips<T>& right, Range depth, Rows<T> result,
                    Update update, const View& upcoming) {
  constexpr Index kTileCols = tuning::kTileVectors * kLanes<T>;
  ReadAhead read_ahead(upcoming, ceil_div(result.cols, kTileCols) *
                                     ceil_div(result.rows, tuning::kTileRows) * depth.size);
  // A shallow product waits on its stores, which stream only if few rows are written at a time.
  const bool streams =
      depth.size <= tuning::kShallowProduct<T> && result.cols > tuning::kWideProduct<T>;
  const Index band_rows = streams ? tuning::kTileRows : result.rows;
  for (Index first = 0; first < result.rows; first += band_rows) {
    const Range band = Range{0, result.rows}.part(first, band_rows);
    for (Index col = 0, width = 0; col < result.cols; col += width) {
      // A last tile of one vector would have too few sums to hide their latency.
      const bool leaves_one = ceil_div(result.cols - col, kLanes<T>) == tuning::kTileVectors + 1;
      width = leaves_one ? 2 * kLanes<T> : kTileCols;
      for (Index row = first; row < band.end(); row += tuning::kTileRows) {
        const Rows<T> target = result.block(Range{0, result.rows}.part(row, tuning::kTileRows),
                                            Range{0, result.cols}.part(col, width));
        with_tile_shape(target.rows, ceil_div(target.cols, kLanes<T>),
                        [&]<Index kRows, Index kVectors>() {
                          update_tile<T, kRows, kVectors>(
                              left + row * kLeftStride<T>, right.at(depth.start, col / kLanes<T>),
                              right.strip_stride, depth.size, target, update, read_ahead);
                        });
      }
    }
  }
}

// The rows `span` of the product, through one block of scratch memory.
template <class T>
void multiply_span(const Operand<T>& left, const Strips<T>& right, Range span, Index block_rows,
                   Rows<T> result, Update update, T* scratch,
                   const std::function<void(Rows<T>)>& finish) {
  const Range all_depth{0, left.view.cols};
  const Index block_depth = depth_of_a_block<T>(all_depth.size);
  for (Index offset = 0; offset < span.size; offset += block_rows) {
    const Range rows = span.part(offset, block_rows);
    // The last tile reads rows that are never stored. Stale subnormal values would slow it.
    std::fill(scratch + rows.size * kLeftStride<T>,
              scratch + round_up(rows.size, tuning::kTileRows) * kLeftStride<T>, T{0});
    for (Index first = 0; first < all_depth.size; first += block_depth) {
      if (first > 0) check_interrupt();
      const Range depth = all_depth.part(first, block_depth);
      pack(left, rows, depth, Strips<T>::row_major(scratch, kLeftStride<T>));
      View upcoming;
      if (depth.end() < all_depth.size) {
        upcoming = left.view.block(rows, all_depth.part(depth.end(), block_depth));
      } else if (rows.end() < span.end()) {
        upcoming = left.view.block(span.part(offset + block_rows, block_rows),
                                   all_depth.part(0, block_depth));
      }
      multiply_block(scratch, right, depth, result.slice(rows), first > 0 ? Update::kAdd : update,
                     upcoming);
    }
    if (all_depth.size == 0 && update == Update::kAssign) fill(result.slice(rows), T{0});
    if (finish) finish(result.slice(rows));
  }
}

template <class T, Index kVectors, bool kWhole>
SEMIAXIS_FLATTEN void add_row_tile(const T* row, Rows<const T> right, T* result) {
  const auto lanes = [=](Index v) {
    return v < kVectors - 1 ? kLanes<T> : right.cols - v * kLanes<T>;
  };
  const auto right_at = [=](Index k, auto v) {
    return Lanes<T, kWhole || (v < kVectors - 1)>{v * kLanes<T>, lanes(v)}.load(right[k]);
  };
  ReadAhead nothing(View{}, 1);
  multiply_tile<T, 1, kVectors>(
      {0, right.rows}, [=](Index /*i*/, Index k) { return row[k]; }, right_at, nothing,
      [&](Index /*i*/, Index v, Vec<T> sum) {
        const Lanes<T, false> at{v * kLanes<T>, lanes(v)};
        at.store(result, sum + at.load(result));
      });
}

}  // namespace

template <class T>
void multiply_row(const View& left, const FeatureMap<T>& map, Rows<const T> right, T* result) {
  constexpr Index kTileCols = tuning::kRowVectors * kLanes<T>;
  const Range all_depth{0, right.rows};
  const Index block_depth = depth_of_a_block<T>(all_depth.size);
  alignas(kCacheLine) std::array<T, tuning::kProductDepth<T>> row;
  std::fill_n(result, right.cols, T{0});
  for (Index first = 0; first < all_depth.size; first += block_depth) {
    const Range depth = all_depth.part(first, block_depth);
    const T* values = read_rows(left.block({0, 1}, depth), row.data()).data;
    for_each_vector<T>({0, depth.size}, [&](auto at) {
      map.across_lanes(first + at.start)(at.load(values)).store(row.data() + at.start);
    });
    for (Index col = 0; col < right.cols; col += kTileCols) {
      const Range cols = Range{0, right.cols}.part(col, kTileCols);
      with_tile_width<tuning::kRowVectors>(ceil_div(cols.size, kLanes<T>), [&]<Index kVectors>() {
        const auto add = cols.size == kVectors * kLanes<T> ? add_row_tile<T, kVectors, true>
                                                           : add_row_tile<T, kVectors, false>;
        add(row.data(), right.block(depth, cols), result + col);
      });
    }
  }
}

template <class T>
PackedRight<T>::PackedRight(const View& matrix)
    : storage_(Strips<T>::contiguous_size(matrix.rows, matrix.cols)),
      strips_(Strips<T>::contiguous(storage_.data(), matrix.rows)) {
  const Index width = 8 * kLanes<T>;
  const Index tasks = ceil_div(matrix.cols, width);
  const int threads = threads_for(tasks, work_of(matrix.rows, matrix.cols, tuning::kReadCost));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range cols = piece(matrix.cols, width, task);
    pack(Operand<T>{matrix}, {0, matrix.rows}, cols,
         Strips<T>::contiguous(strips_.at(0, cols.start / kLanes<T>), matrix.rows));
  });
}

template <class T>
PackedRight<T>::PackedRight(Rows<T> matrix, std::span<const Index> rows)
    : storage_(Strips<T>::contiguous_size(std::ssize(rows), matrix.cols)),
      strips_(Strips<T>::contiguous(storage_.data(), std::ssize(rows))) {
  constexpr Index kBand = 8;
  const Index tasks = ceil_div(std::ssize(rows), 8 * kBand);
  const int threads = threads_for(tasks, work_of(rows.size(), matrix.cols, tuning::kReadCost));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range part = piece(std::ssize(rows), 8 * kBand, task);
    for (Index offset = 0; offset < part.size; offset += kBand) {
      const Range band = part.part(offset, kBand);
      for_each_vector<T>({0, matrix.cols}, [&](auto at) {
        for (Index i = band.start; i < band.end(); ++i) {
          at.load(matrix[rows[i]]).store(strips_.at(i, at.start / kLanes<T>));
        }
      });
    }
  });
}

template <class T>
void multiply(const Operand<T>& left, const PackedRight<T>& right, Rows<T> result, Update update,
              const std::function<void(Rows<T>)>& finish) {
  const double row_work = work_of(left.view.cols + 1, result.cols + tuning::kReadCost);
  const int threads = threads_for(ceil_div(result.rows, tuning::kTileRows),
                                  row_work * static_cast<double>(result.rows));
  // No row's result depends on how the rows are grouped, so this may follow the thread count.
  const Index share = ceil_div(result.rows, threads == 1 ? 1 : 2 * Index{threads});
  const Index block_rows = even_piece(share, tuning::kProductRows, tuning::kTileRows);
  const auto blocks_by_work = static_cast<Index>(tuning::kProductTaskWork / row_work) / block_rows;
  const Index task_rows =
      block_rows * std::max<Index>(1, std::min(blocks_by_work, share / block_rows / 4));

  std::vector<Buffer<T>> scratch(threads);
  parallel_for(ceil_div(result.rows, task_rows), threads, [&](Index task, int seat) {
    multiply_span(left, right.strips(), piece(result.rows, task_rows, task), block_rows, result,
                  update, scratch[seat].reserve(block_rows * kLeftStride<T>), finish);
  });
}

template <class T>
void multiply_in_place(Rows<T> matrix, const PackedRight<T>& right) {
  const Index chunk_rows = std::max(tuning::kProductRows, tuning::kRotatedElements / matrix.cols);
  const Matrix<T> product(std::min(chunk_rows, matrix.rows), matrix.cols);
  for (Index chunk = 0; chunk * chunk_rows < matrix.rows; ++chunk) {
    const Rows<T> part = matrix.slice(piece(matrix.rows, chunk_rows, chunk));
    multiply(Operand<T>{part.view()}, right, product.slice({0, part.rows}));
    copy_matrix(product.slice({0, part.rows}).view(), part);
  }
}

template void multiply_row(const View&, const FeatureMap<float>&, Rows<const float>, float*);
template void multiply_row(const View&, const FeatureMap<double>&, Rows<const double>, double*);
template void multiply_in_place(Rows<float>, const PackedRight<float>&);
template void multiply_in_place(Rows<double>, const PackedRight<double>&);
template class PackedRight<float>;
template class PackedRight<double>;
template void multiply(const Operand<float>&, const PackedRight<float>&, Rows<float>, Update,
                       const std::function<void(Rows<float>)>&);
template void multiply(const Operand<double>&, const PackedRight<double>&, Rows<double>, Update,
                       const std::function<void(Rows<double>)>&);

}  // namespace semiaxis
