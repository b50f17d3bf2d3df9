#include "kernels/gram.hpp"

#include <algorithm>
#include <array>

#include "kernels/read_ahead.hpp"
#include "kernels/tile.hpp"

namespace semiaxis {
namespace {

template <class T, Index kRows, Index kVectors>
void add_gram_tile(const T* left, const T* right, Index strip_stride, Index depth, double* sums,
                   Index sums_stride, ReadAhead& read_ahead) {
  constexpr Index kWidth = kLanes<T>;
  const auto left_at = [=](Index i, Index k) {
    return left[i / kWidth * strip_stride + k * kWidth + i % kWidth];
  };
  const auto right_at = [=](Index k, Index v) {
    return Vec<T>::load(right + v * strip_stride + k * kWidth);
  };
  Tile<T, kRows, kVectors> total;
  for (Index first = 0; first < depth; first += tuning::kGramRun<T>) {
    read_ahead.step();
    const Range run = Range{0, depth}.part(first, tuning::kGramRun<T>);
    const auto tile = multiply_tile<T, kRows, kVectors>(run, left_at, right_at);
    const bool is_last = run.end() == depth;
    SEMIAXIS_UNROLL
    for (Index i = 0; i < kRows; ++i) {
      SEMIAXIS_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        const Vec<T> sum = first == 0 ? tile[i][v] : total[i][v] + tile[i][v];
        if (is_last) {
          add_to_doubles(sum, sums + i * sums_stride + v * kWidth);
        } else {
          total[i][v] = sum;
        }
      }
    }
  }
}

// Four sums side by side hide the latency of an addition, and each is a quarter as long.
template <class T, bool kWeighted, bool kSquares>
void add_totals(const Panel<T>& panel, const T* row_factors, const ColumnTotals& totals) {
  constexpr Index kChains = 4;
  for (Index col = 0; col < panel.cols; col += kLanes<T>) {
    const T* strip = panel.strips.at(0, col / kLanes<T>);
    std::array<Vec<T>, kChains> sums;
    sums.fill(Vec<T>::zero());
    auto squares = sums;
    auto peaks = sums;
    const auto take = [&](Index row, Index chain) {
      const Vec<T> value = Vec<T>::load(strip + row * kLanes<T>);
      sums[chain] = sums[chain] + (kWeighted ? value * Vec<T>::all(row_factors[row]) : value);
      if constexpr (kSquares) squares[chain] = mul_add(value, value, squares[chain]);
      peaks[chain] = max(peaks[chain], abs(value));
    };
    Index row = 0;
    for (; row + kChains <= panel.rows; row += kChains) {
      SEMIAXIS_UNROLL
      for (Index chain = 0; chain < kChains; ++chain) take(row + chain, chain);
    }
    for (; row < panel.rows; ++row) take(row, 0);

    add_to_doubles((sums[0] + sums[1]) + (sums[2] + sums[3]), totals.sums + col);
    if constexpr (kSquares) {
      add_to_doubles((squares[0] + squares[1]) + (squares[2] + squares[3]), totals.squares + col);
    }
    std::array<T, kLanes<T>> peak;
    max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3])).store(peak.data());
    for (Index i = 0; i < kLanes<T>; ++i) {
      totals.peaks[col + i] = std::max(totals.peaks[col + i], static_cast<double>(peak[i]));
    }
  }
}

}  // namespace

template <class T>
void add_gram(const Panel<T>& left, const Panel<T>& right, Rows<double> sums,
              const View& upcoming) {
  constexpr Index kWidth = kLanes<T>;
  const bool triangular = left.strips.data == right.strips.data;
  const Index strips = ceil_div(right.cols, kWidth);
  const Index tiles = ceil_div(left.cols, tuning::kTileRows) *
                      ceil_div(strips, tuning::kTileVectors) / (triangular ? 2 : 1);
  ReadAhead read_ahead(upcoming,
                       std::max<Index>(tiles, 1) * ceil_div(left.rows, tuning::kGramRun<T>));

  // The strips of `right` stay in the first-level cache while those of `left` stream past.
  for (Index strip = 0; strip < strips; strip += tuning::kTileVectors) {
    const Index first_row = triangular ? round_down(strip * kWidth, tuning::kTileRows) : 0;
    for (Index row = first_row; row < left.cols; row += tuning::kTileRows) {
      const Index rows = std::min(tuning::kTileRows, left.cols - row);
      const Index last_strip = triangular ? ceil_div(row + rows, kWidth) : strips;
      with_tile_shape(rows, last_strip - strip, [&]<Index kRows, Index kVectors>() {
        add_gram_tile<T, kRows, kVectors>(left.strips.at(0, row / kWidth) + row % kWidth,
                                          right.strips.at(0, strip), left.strips.strip_stride,
                                          left.rows, sums[row] + strip * kWidth, sums.stride,
                                          read_ahead);
      });
    }
  }
}

template <class T>
void add_column_totals(const Panel<T>& panel, const T* row_factors, const ColumnTotals& totals) {
  const bool squares = totals.squares != nullptr;
  if (row_factors != nullptr) {
    (squares ? add_totals<T, true, true> : add_totals<T, true, false>)(panel, row_factors, totals);
  } else {
    (squares ? add_totals<T, false, true> : add_totals<T, false, false>)(panel, nullptr, totals);
  }
}

template void add_gram(const Panel<float>&, const Panel<float>&, Rows<double>, const View&);
template void add_gram(const Panel<double>&, const Panel<double>&, Rows<double>, const View&);
template void add_column_totals(const Panel<float>&, const float*, const ColumnTotals&);
template void add_column_totals(const Panel<double>&, const double*, const ColumnTotals&);

}  // namespace semiaxis
