#include "kernels/pack.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/convert.hpp"

namespace semiaxis {
namespace {

enum class Features : std::uint8_t { kUnmapped, kInColumns, kInRows };

template <class T>
struct Packing {
  Strips<T> target;
  const FeatureMap<T>* map;
  Index first_feature;
  Factors<T> factors;
};

// A square of the source, with `lines` lines of `length` values each.
template <class T, bool kWhole>
SEMIAXIS_INLINE Square<T> load_square(const T* from, Index stride, Index lines, Index length) {
  Square<T> square;
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kLanes<T>; ++i) {
    if constexpr (kWhole) {
      square[i] = Vec<T>::load(from + i * stride);
    } else {
      square[i] = i < lines ? Vec<T>::load_first(from + i * stride, length) : Vec<T>::zero();
    }
  }
  return square;
}

template <Features kFeatures, class T>
SEMIAXIS_INLINE void map_square(Square<T>& square, const Packing<T>& job, Index row, Index col) {
  const Vec<T> col_factors =
      job.factors.cols != nullptr ? Vec<T>::load(job.factors.cols + col) : Vec<T>::all(1);
  // A sample of no weight may hold values that the map would overflow. NaN still shows.
  const auto weighted = [](const auto& terms, Vec<T> values, Vec<T> factors) {
    return terms(values * ((Vec<T>::zero() < factors) & Vec<T>::all(1))) * factors;
  };
  const T* samples = job.factors.samples;
  if constexpr (kFeatures == Features::kInRows) {
    const auto terms = [&](Index i) { return job.map->in_all_lanes(job.first_feature + row + i); };
    if (samples == nullptr) {
      unrolled<kLanes<T>>([&](auto i) { square[i] = terms(i)(square[i]) * col_factors; });
      return;
    }
    const Vec<T> factors = Vec<T>::load(samples + col) * col_factors;
    unrolled<kLanes<T>>([&](auto i) { square[i] = weighted(terms(i), square[i], factors); });
  } else {
    auto terms = job.map->across_lanes(job.first_feature + col);
    terms.scale = terms.scale * col_factors;
    terms.offset = terms.offset * col_factors;
    if (samples == nullptr) {
      unrolled<kLanes<T>>([&](auto i) { square[i] = terms(square[i]); });
      return;
    }
    unrolled<kLanes<T>>(
        [&](auto i) { square[i] = weighted(terms, square[i], Vec<T>::all(samples[row + i])); });
  }
}

// `source` holds lines that are rows of the block, or with `kTransposed` its columns. It starts
// at line `first_line` of the block, `first_place` values along.
template <class T, Features kFeatures, bool kTransposed>
SEMIAXIS_FLATTEN void pack_lines(Rows<const T> source, Index first_line, Index first_place,
                                 Packing<T> job) {
  constexpr Index kSide = kLanes<T>;
  const auto pack_square = [&](auto whole, Index line, Index place, Index lines, Index length) {
    constexpr bool kWhole = decltype(whole)::value;
    Square<T> square = load_square<T, kWhole>(source[line] + place, source.stride, lines, length);
    if constexpr (kTransposed) transpose<T>(square);
    const Index row = kTransposed ? first_place + place : first_line + line;
    const Index col = kTransposed ? first_line + line : first_place + place;
    if constexpr (kFeatures != Features::kUnmapped) map_square<kFeatures>(square, job, row, col);
    T* to = job.target.at(row, col / kSide);
    SEMIAXIS_UNROLL
    for (Index i = 0; i < kSide; ++i) {
      if (kWhole || i < (kTransposed ? length : lines)) {
        square[i].store(to + i * job.target.row_stride);
      }
    }
  };
  for (Index line = 0; line < source.rows; line += kSide) {
    const Index lines = std::min(kSide, source.rows - line);
    Index place = 0;
    for (; lines == kSide && place + kSide <= source.cols; place += kSide) {
      pack_square(std::true_type{}, line, place, kSide, kSide);
    }
    for (; place < source.cols; place += kSide) {
      pack_square(std::false_type{}, line, place, lines, std::min(kSide, source.cols - place));
    }
  }
}

template <class T, bool kTransposed>
auto packer_for(const Operand<T>& operand) {
  if (operand.map == nullptr) return pack_lines<T, Features::kUnmapped, kTransposed>;
  return operand.features_are_rows ? pack_lines<T, Features::kInRows, kTransposed>
                                   : pack_lines<T, Features::kInColumns, kTransposed>;
}

}  // namespace

template <class T>
void pack(const Operand<T>& operand, Range rows, Range cols, Strips<T> target, Factors<T> factors) {
  if (rows.size == 0 || cols.size == 0) return;
  const View block = operand.view.block(rows, cols);
  const bool along_rows = block.runs_along_rows();
  const View lines = along_rows ? block : block.transposed();
  const auto packer = along_rows ? packer_for<T, false>(operand) : packer_for<T, true>(operand);
  if (operand.sample_factors != nullptr) {
    factors.samples = operand.sample_factors + (operand.features_are_rows ? cols : rows).start;
  }
  const Packing<T> job{
      target, operand.map,
      operand.first_feature + (operand.features_are_rows ? rows.start : cols.start), factors};

  // Input of another type or stride goes through a buffer that stays in the first-level cache.
  alignas(kCacheLine) std::array<T, tuning::kStagedElements> staging;
  const bool in_place = is_readable_in_place<T>(lines);
  const Index length = in_place ? lines.cols : std::min(lines.cols, tuning::kStagedRowLength);
  const Index count =
      in_place ? lines.rows : round_down(tuning::kStagedElements / length, kLanes<T>);
  for (Index line = 0; line < lines.rows; line += count) {
    for (Index place = 0; place < lines.cols; place += length) {
      const View part = lines.block(Range{0, lines.rows}.part(line, count),
                                    Range{0, lines.cols}.part(place, length));
      packer(read_rows(part, staging.data()), line, place, job);
    }
  }
}

template <class T>
void copy_matrix(const View& source, Rows<T> target) {
  constexpr Index kBand = 4 * kLanes<T>;
  const Index whole = source.runs_along_rows() ? 0 : round_down(source.cols, kLanes<T>);
  for (Index first = 0; first < source.rows; first += kBand) {
    const Range rows = Range{0, source.rows}.part(first, kBand);
    const Range rest{whole, source.cols - whole};
    pack(Operand<T>{source}, rows, {0, whole}, Strips<T>::row_major(target[first], target.stride));
    convert(source.block(rows, rest), target.block(rows, rest));
  }
}

template void copy_matrix(const View&, Rows<float>);
template void copy_matrix(const View&, Rows<double>);
template void pack(const Operand<float>&, Range, Range, Strips<float>, Factors<float>);
template void pack(const Operand<double>&, Range, Range, Strips<double>, Factors<double>);

}  // namespace semiaxis
