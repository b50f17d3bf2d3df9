#pragma once

#include <cstddef>

namespace semiaxis {

using Index = std::ptrdiff_t;

constexpr Index ceil_div(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }
constexpr Index round_down(Index value, Index step) { return value / step * step; }

// The length of equal pieces of at most about `limit` that cover `length`, as a multiple of `step`.
constexpr Index even_piece(Index length, Index limit, Index step) {
  return length <= 0 ? step : round_up(ceil_div(length, ceil_div(length, limit)), step);
}

// A product of sizes, in floating point so that it cannot overflow.
template <class... Sizes>
constexpr double work_of(Sizes... sizes) {
  return (static_cast<double>(sizes) * ...);
}

struct Range {
  Index start = 0;
  Index size = 0;

  [[nodiscard]] constexpr Index end() const { return start + size; }

  // The part that begins `offset` into this range and is at most `limit` long.
  [[nodiscard]] constexpr Range part(Index offset, Index limit) const {
    return {start + offset, size - offset < limit ? size - offset : limit};
  }
};

// Piece `number` of [0, length), cut every `step`.
constexpr Range piece(Index length, Index step, Index number) {
  return Range{0, length}.part(number * step, step);
}

}  // namespace semiaxis
