#include "kernels/thin.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/tile.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {
namespace {

enum class Shift : std::uint8_t { kNone, kByPlace, kByLine };

template <class T, class Kernel>
void with_shift(const Lines<T>& lines, const Kernel& kernel) {
  if (lines.shifts == nullptr) return kernel.template operator()<Shift::kNone>();
  if (lines.shifts_by_line) return kernel.template operator()<Shift::kByLine>();
  kernel.template operator()<Shift::kByPlace>();
}

// Lanes past the end of a line may be left with its shift.
template <Shift kShift, class T, class At>
SEMIAXIS_INLINE Vec<T> load_shifted(const T* line, const T* place_shifts, const T* line_shift,
                                    At at) {
  if constexpr (kShift == Shift::kByPlace) return at.load(line) + at.load(place_shifts);
  if constexpr (kShift == Shift::kByLine) return at.load(line) + Vec<T>::all(*line_shift);
  return at.load(line);
}

template <class T>
using DotTile = std::array<Vec<T>, tuning::kDotLines * tuning::kDotVectors>;

// Adds to `totals` lane by lane. Rows past the end of either operand repeat its last one. Each step
// prefetches every line at `ahead.start` bytes, which then advance by `ahead.size`.
template <class T, Shift kShift>
SEMIAXIS_INLINE void add_dot_tile(const Lines<T>& lines, Rows<const T> vectors, Range ahead,
                                  DotTile<T>& totals) {
  constexpr Index kLines = tuning::kDotLines;
  constexpr Index kVectors = tuning::kDotVectors;
  std::array<const T*, kLines> line;
  std::array<T, kLines> line_shift{};
  std::array<const T*, kVectors> vector;
  unrolled<kLines>([&](auto i) {
    const Index own = std::min<Index>(i, lines.values.rows - 1);
    line[i] = lines.values[own];
    if constexpr (kShift == Shift::kByLine) line_shift[i] = lines.shifts[own];
  });
  unrolled<kVectors>([&](auto c) { vector[c] = vectors[std::min<Index>(c, vectors.rows - 1)]; });
  std::array<Vec<T>, kLines * kVectors> sums;
  unrolled<kLines * kVectors>([&](auto entry) { sums[entry] = Vec<T>::zero(); });
  const T* place_shifts = lines.shifts;
  for_each_vector<T>({0, vectors.cols}, [&](auto at) {
    std::array<Vec<T>, kVectors> factors;
    unrolled<kVectors>([&](auto c) { factors[c] = at.load(vector[c]); });
    unrolled<kLines>([&](auto i) {
      prefetch(line[i], ahead.start);
      const Vec<T> values = load_shifted<kShift>(line[i], place_shifts, &line_shift[i], at);
      unrolled<kVectors>([&](auto c) {
        sums[i * kVectors + c] = mul_add(values, factors[c], sums[i * kVectors + c]);
      });
    });
    ahead.start += ahead.size;
  });
  unrolled<kLines * kVectors>([&](auto entry) { totals[entry] = totals[entry] + sums[entry]; });
}

template <class T, Shift kShift, Index kRows, Index kVectors, bool kWhole>
SEMIAXIS_INLINE void add_combination_tile(Lines<T> lines, Rows<const T> factors, Rows<double> sums,
                                          Index ahead) {
  const auto left = [=](Index c, Index i) { return factors[i][c]; };
  const auto right = [=](Index i, Index v) {
    if (v * kLanes<T> * Index{sizeof(T)} % kCacheLine == 0) {
      prefetch(lines.values[i] + v * kLanes<T>, ahead);
    }
    return load_shifted<kShift>(lines.values[i], lines.shifts,
                                kShift == Shift::kByLine ? lines.shifts + i : nullptr,
                                Lanes<T, kWhole>{v * kLanes<T>, sums.cols});
  };
  ReadAhead none;
  multiply_tile<T, kRows, kVectors>({0, factors.rows}, left, right, none,
                                    [&](Index c, Index v, Vec<T> sum) {
                                      if (c >= sums.rows) return;
                                      if constexpr (kWhole) {
                                        add_to_doubles(sum, sums[c] + v * kLanes<T>);
                                      } else {
                                        const auto values = sum.to_array();
                                        for (Index j = 0; j < sums.cols; ++j) {
                                          sums[c][j] += values[j];
                                        }
                                      }
                                    });
}

// One group of lines. Prefetching runs on into the next group.
template <class T, Shift kShift, Index kRows>
SEMIAXIS_FLATTEN void add_combination_group(Lines<T> lines, Rows<const T> factors,
                                            Rows<double> sums) {
  constexpr Index kTileCols = tuning::kTileVectors * kLanes<T>;
  const Index length = lines.values.cols;
  const Index distance = std::min(length, tuning::kCombinedAhead<T>);
  const Range all{0, lines.values.rows};
  const auto add_tiles = [&]<Index kVectors, bool kWhole>(Range span) {
    const Index wrap = span.start + distance < length ? 0 : all.size * lines.values.stride - length;
    for (Index c = 0; c < sums.rows; c += kRows) {
      const Range own = Range{0, sums.rows}.part(c, kRows);
      add_combination_tile<T, kShift, kRows, kVectors, kWhole>(
          lines.block(all, span), factors.block(all, own), sums.block(own, span),
          (distance + wrap) * Index{sizeof(T)});
    }
  };
  Index first = 0;
  for (; first + kTileCols <= length; first += kTileCols) {
    add_tiles.template operator()<tuning::kTileVectors, true>({first, kTileCols});
  }
  for (; first + kLanes<T> <= length; first += kLanes<T>) {
    add_tiles.template operator()<1, true>({first, kLanes<T>});
  }
  if (first < length) add_tiles.template operator()<1, false>({first, length - first});
}

template <class T, Shift kShift>
SEMIAXIS_FLATTEN void add_section_dots(const Lines<T>& lines, Rows<const T> vectors,
                                       Rows<double> dots) {
  constexpr auto kSize = static_cast<Index>(sizeof(T));
  const Range all{0, lines.values.cols};
  const Index length = even_piece(all.size, tuning::kDotLength<T>, kLanes<T>);
  const Index tiles = ceil_div(vectors.rows, tuning::kDotVectors);
  std::array<DotTile<T>, tuning::kOperatorVectors / tuning::kDotVectors> totals;
  // The tiles of a span take turns at prefetching the next span.
  const Index pace = ceil_div(kLanes<T> * kSize, tiles);
  for (Index i = 0; i < lines.values.rows; i += tuning::kDotLines) {
    const Range rows = Range{0, lines.values.rows}.part(i, tuning::kDotLines);
    for (Index tile = 0; tile < tiles; ++tile) totals[tile].fill(Vec<T>::zero());
    for (Index first = 0; first < all.size; first += length) {
      const Range span = all.part(first, length);
      const Index next =
          span.end() < all.size ? span.size : rows.size * lines.values.stride - first;
      Range ahead{next * kSize, pace};
      for (Index tile = 0; tile < tiles; ++tile) {
        const Range own = piece(vectors.rows, tuning::kDotVectors, tile);
        add_dot_tile<T, kShift>(lines.block(rows, span), vectors.block(own, span), ahead,
                                totals[tile]);
        ahead.start += pace * ceil_div(span.size, kLanes<T>);
      }
    }
    for (Index line = 0; line < rows.size; ++line) {
      for (Index c = 0; c < vectors.rows; ++c) {
        constexpr Index kWidth = tuning::kDotVectors;
        dots[i + line][c] += totals[c / kWidth][line * kWidth + c % kWidth].sum();
      }
    }
  }
}

}  // namespace

template <class T>
void add_dots(const Lines<T>& lines, Rows<const T> vectors, Rows<double> dots) {
  const Range all{0, lines.values.cols};
  const Index length = even_piece(all.size, tuning::kDotSection<T> / (vectors.rows + 1), kLanes<T>);
  with_shift(lines, [&]<Shift kShift>() {
    for (Index first = 0; first < all.size; first += length) {
      const Range section = all.part(first, length);
      add_section_dots<T, kShift>(lines.block({0, lines.values.rows}, section),
                                  vectors.block({0, vectors.rows}, section), dots);
    }
  });
}

template <class T>
void add_combinations(const Lines<T>& lines, Rows<const T> factors, Rows<double> sums) {
  constexpr Index kRows = tuning::kTileRows;
  const Index depth = even_piece(lines.values.rows, tuning::kCombinedLines, 1);
  with_shift(lines, [&]<Shift kShift>() {
    const auto add_group = round_up(sums.rows, kRows / 2) % kRows == 0 || kRows < 8
                               ? add_combination_group<T, kShift, kRows>
                               : add_combination_group<T, kShift, std::max<Index>(4, kRows / 2)>;
    for (Index i = 0; i < lines.values.rows; i += depth) {
      const Range rows = Range{0, lines.values.rows}.part(i, depth);
      add_group(lines.block(rows, {0, lines.values.cols}), factors.slice(rows), sums);
    }
  });
}

template void add_dots(const Lines<float>&, Rows<const float>, Rows<double>);
template void add_dots(const Lines<double>&, Rows<const double>, Rows<double>);
template void add_combinations(const Lines<float>&, Rows<const float>, Rows<double>);
template void add_combinations(const Lines<double>&, Rows<const double>, Rows<double>);

}  // namespace semiaxis
