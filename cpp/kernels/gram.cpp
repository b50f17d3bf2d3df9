#include "kernels/gram.hpp"

#include <algorithm>

#include "kernels/gram_tiles.hpp"

namespace semiaxis {
namespace {

template <Index kRows, Index kVectors, class T>
SEMIAXIS_FLATTEN void add_float_tile(const GramTile<T>& tile) {
  add_gram_tile<FloatProduct<T>, kRows, kVectors>(
      tile, [](Index /*row*/, Index /*vector*/, Vec<T> sum) { return sum; });
}

// A running sum in double for each lane of a vector of T.
template <class T>
class WideSum {
 public:
  void add(Vec<double> values) { low_ = low_ + values; }

  void add(Vec<float> values) {
    auto halves = widen(values);
    low_ = low_ + halves[0];
    high_ = high_ + halves[1];
  }

  void add_to(double* sums) const {
    add_to_doubles(low_, sums);
    if constexpr (std::is_same_v<T, float>) add_to_doubles(high_, sums + kLanes<double>);
  }

 private:
  Vec<double> low_ = Vec<double>::zero();
  Vec<double> high_ = Vec<double>::zero();
};

// Only four values at a time are added in T, so a mean is as accurate as the values themselves.
template <class T, bool kWeighted, bool kSquares>
SEMIAXIS_FLATTEN void add_totals(const Panel<T>& panel, const T* row_factors,
                                 const ColumnTotals& totals, const View& upcoming) {
  ReadAhead read_ahead(
      upcoming, ceil_div(panel.cols, kLanes<T>) * (panel.rows / 4) * ReadAhead::kStepsPerTick);
  for (Index col = 0; col < panel.cols; col += kLanes<T>) {
    const T* strip = panel.strips.at(0, col / kLanes<T>);
    WideSum<T> sums;
    WideSum<T> squares;  // NOLINT(misc-const-correctness): changed only with kSquares.
    Vec<T> peaks = Vec<T>::zero();
    const auto value = [&](Index row) { return Vec<T>::load(strip + row * kLanes<T>); };
    const auto term = [&](Index row) {
      return kWeighted ? value(row) * Vec<T>::all(row_factors[row]) : value(row);
    };
    const auto square = [&](Index row) { return value(row) * value(row); };
    const auto size = [&](Index row) { return abs(value(row)); };
    Index row = 0;
    for (; row + 4 <= panel.rows; row += 4) {
      read_ahead.tick();
      sums.add((term(row) + term(row + 1)) + (term(row + 2) + term(row + 3)));
      if constexpr (kSquares) {
        squares.add((square(row) + square(row + 1)) + (square(row + 2) + square(row + 3)));
      }
      peaks = max(peaks, max(max(size(row), size(row + 1)), max(size(row + 2), size(row + 3))));
    }
    for (; row < panel.rows; ++row) {
      sums.add(term(row));
      if constexpr (kSquares) squares.add(square(row));
      peaks = max(peaks, size(row));
    }

    sums.add_to(totals.sums + col);
    if constexpr (kSquares) squares.add_to(totals.squares + col);
    const auto peak = peaks.to_array();
    for (Index i = 0; i < kLanes<T>; ++i) {
      totals.peaks[col + i] = std::max(totals.peaks[col + i], static_cast<double>(peak[i]));
    }
  }
}

}  // namespace

template <class T>
void add_gram(const Panel<T>& left, const Panel<T>& right, Rows<double> sums,
              const View& upcoming) {
  for_each_gram_tile(left, right, sums, upcoming,
                     []<Index kRows, Index kVectors>(const GramTile<T>& tile) {
                       add_float_tile<kRows, kVectors>(tile);
                     });
}

template <class T>
void add_column_totals(const Panel<T>& panel, const T* row_factors, const ColumnTotals& totals,
                       const View& upcoming) {
  const bool squares = totals.squares != nullptr;
  if (row_factors != nullptr) {
    (squares ? add_totals<T, true, true> : add_totals<T, true, false>)(panel, row_factors, totals,
                                                                       upcoming);
  } else {
    (squares ? add_totals<T, false, true> : add_totals<T, false, false>)(panel, nullptr, totals,
                                                                         upcoming);
  }
}

template void add_gram(const Panel<float>&, const Panel<float>&, Rows<double>, const View&);
template void add_gram(const Panel<double>&, const Panel<double>&, Rows<double>, const View&);
template void add_column_totals(const Panel<float>&, const float*, const ColumnTotals&,
                                const View&);
template void add_column_totals(const Panel<double>&, const double*, const ColumnTotals&,
                                const View&);

}  // namespace semiaxis
