#include "kernels/sparse_product.hpp"

#include <algorithm>
#include <array>

namespace semiaxis {
namespace {

// The part of `Vec` that the kernels use, for a single vector.
struct Scalar {
  double value;

  static Scalar all(double x) { return {x}; }
  static Scalar zero() { return {0}; }
  static Scalar load(const double* from) { return {*from}; }
  void store(double* to) const { *to = value; }
  friend Scalar operator+(Scalar a, Scalar b) { return {a.value + b.value}; }
  friend Scalar mul_add(Scalar a, Scalar b, Scalar c) { return {a.value * b.value + c.value}; }
};

// The rows of a dense matrix that a run's indices pick.
template <class Integer, class Stride, bool kFetches>
struct PickedRows {
  std::intptr_t origin;  // Where the row of index 0 would be. That may be outside the matrix.
  Stride stride;
  const Integer* indices;
  Index ahead;  // Of the entry whose row is fetched meanwhile. It may be in a later run.

  SEMIAXIS_INLINE double* operator[](Index entry) const {
    if constexpr (kFetches) prefetch(row(entry + ahead));
    return row(entry);
  }

  [[nodiscard]] SEMIAXIS_INLINE double* row(Index entry) const {
    const Index bytes = static_cast<Index>(indices[entry]) * stride * Index{sizeof(double)};
    return reinterpret_cast<double*>(origin + bytes);  // NOLINT(performance-no-int-to-ptr)
  }
};

template <Index kWidth>
struct Strip {
  using Cell = std::conditional_t<kWidth == 1, Scalar, Vec<double>>;
  static constexpr Index kStep = kWidth == 1 ? 1 : kLanes<double>;
  static constexpr Index kCells = kWidth / kStep;

  // own += the sum of values[e] * picked[e]
  template <class Picked, class Value>
  static SEMIAXIS_INLINE void gather(Picked picked, const Value* values, Index count, double* own) {
    constexpr Index kChains = std::max<Index>(1, 4 / kCells);  // To hide the latency of a sum.
    std::array<Cell, kChains * kCells> sums;
    unrolled<kChains * kCells>([&](auto i) { sums[i] = Cell::zero(); });
    const auto add = [&](Index entry, auto chain) {
      const Cell factor = Cell::all(values[entry]);
      const double* row = picked[entry];
      unrolled<kCells>([&](auto v) {
        Cell& sum = sums[chain * kCells + v];
        sum = mul_add(factor, Cell::load(row + v * kStep), sum);
      });
    };
    Index entry = 0;
    for (; entry + kChains <= count; entry += kChains) {
      unrolled<kChains>([&](auto chain) { add(entry + chain, chain); });
    }
    for (; entry < count; ++entry) add(entry, std::integral_constant<Index, 0>{});
    unrolled<kCells>([&](auto v) {
      Cell total = Cell::load(own + v * kStep);
      unrolled<kChains>([&](auto chain) { total = total + sums[chain * kCells + v]; });
      total.store(own + v * kStep);
    });
  }

  // picked[e] += values[e] * own
  template <class Picked, class Value>
  static SEMIAXIS_INLINE void scatter(Picked picked, const Value* values, Index count,
                                      const double* own) {
    std::array<Cell, kCells> source;
    unrolled<kCells>([&](auto v) { source[v] = Cell::load(own + v * kStep); });
    for (Index entry = 0; entry < count; ++entry) {
      const Cell factor = Cell::all(values[entry]);
      double* row = picked[entry];
      unrolled<kCells>([&](auto v) {
        mul_add(factor, source[v], Cell::load(row + v * kStep)).store(row + v * kStep);
      });
    }
  }
};

// One dense matrix has a row for each line, and the other one for each index. `Stride` is a
// constant where it can be, and then also the width.
template <bool kGather, bool kFetches = false, class Stride>
SEMIAXIS_FLATTEN void multiply_runs(const SparseBands& bands, Index band, Rows<double> by_line,
                                    Rows<double> by_index, Stride stride) {
  const Index first_row = bands.rows(band).start;
  const Index first_line = bands.matrix().lines_are_rows ? first_row : 0;
  const Index first_index = first_row - first_line;
  const Index entries = bands.matrix().entries();
  const void* all_indices = bands.matrix().indices;
  bands.for_each_run(band, [=]<class Integer>(Index line, const Integer* indices,
                                              const auto* values, Index count) {
    const Index later = entries - (indices - static_cast<const Integer*>(all_indices)) - count;
    const Index ahead = std::min(tuning::kSparseAhead, later);
    const auto strip = [&]<Index kWidth>(Strip<kWidth> kernel, Index col) {
      const std::intptr_t origin = reinterpret_cast<std::intptr_t>(by_index.data + col) -
                                   first_index * stride * Index{sizeof(double)};
      const PickedRows<Integer, Stride, kFetches> picked{origin, stride, indices, ahead};
      prefetch(by_line[line - first_line] + col,
               tuning::kSparseLinesAhead * by_line.stride * Index{sizeof(double)});
      if constexpr (kGather) {
        kernel.gather(picked, values, count, by_line[line - first_line] + col);
      } else {
        kernel.scatter(picked, values, count, by_line[line - first_line] + col);
      }
    };
    if constexpr (std::is_same_v<Stride, Index>) {
      constexpr Index kNarrow = tuning::kSparseWidth;
      constexpr Index kWide = std::max(2 * kNarrow, 4 * kLanes<double>);
      Index col = 0;
      for (; col + kWide <= by_line.cols; col += kWide) strip(Strip<kWide>{}, col);
      for (; col + 2 * kNarrow <= by_line.cols; col += 2 * kNarrow) {
        strip(Strip<2 * kNarrow>{}, col);
      }
      if (col < by_line.cols) strip(Strip<kNarrow>{}, col);
    } else {
      strip(Strip<Stride::value>{}, 0);
    }
  });
}

template <bool kGather>
void multiply_band(const SparseBands& bands, Index band, Rows<double> by_line,
                   Rows<double> by_index) {
  const auto run = [&](auto stride) {
    // Only whole lines are followed by the entries that come next.
    if (bands.matrix().lines_are_rows && by_index.rows * stride > tuning::kSparseCachedElements) {
      multiply_runs<kGather, true>(bands, band, by_line, by_index, stride);
    } else {
      multiply_runs<kGather>(bands, band, by_line, by_index, stride);
    }
  };
  if (by_index.stride == 1) {
    run(std::integral_constant<Index, 1>{});
  } else if (by_index.stride == tuning::kSparseWidth) {
    run(std::integral_constant<Index, tuning::kSparseWidth>{});
  } else {
    multiply_runs<kGather>(bands, band, by_line, by_index, by_index.stride);
  }
}

}  // namespace

void add_band_product(const SparseBands& bands, Index band, Rows<double> right,
                      Rows<double> result) {
  if (bands.matrix().lines_are_rows) {
    multiply_band<true>(bands, band, result, right);
  } else {
    multiply_band<false>(bands, band, right, result);
  }
}

void add_transposed_band_product(const SparseBands& bands, Index band, Rows<double> right,
                                 Rows<double> result) {
  if (bands.matrix().lines_are_rows) {
    multiply_band<false>(bands, band, right, result);
  } else {
    multiply_band<true>(bands, band, result, right);
  }
}

}  // namespace semiaxis
