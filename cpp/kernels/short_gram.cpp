#include "kernels/short_gram.hpp"

#ifdef EIGEN_VECTORIZE_SSE2

#include <array>
#include <cstdint>

#include "kernels/short_tiles.hpp"
#include "runtime/scramble.hpp"

namespace semiaxis {
namespace {

using Floats = Vec<float>;
constexpr Index kWidth = kLanes<float>;

// Marsaglia's xorshift, with a generator in each lane.
class Noise {
 public:
  explicit Noise(Index first_seed) {
    std::array<std::uint32_t, kWidth> seeds;
    for (Index i = 0; i < kWidth; ++i) {
      seeds[i] = 1 + static_cast<std::uint32_t>(scramble(first_seed + i) * 0xfffffffeU);
    }
    std::memcpy(static_cast<void*>(&state_), seeds.data(), sizeof(state_));
  }

  SEMIAXIS_INLINE Floats next() {
    state_ = state_ ^ shifted_up<13>(state_);
    state_ = state_ ^ shifted_down<17>(state_);
    state_ = state_ ^ shifted_up<5>(state_);
    return state_;
  }

 private:
  Floats state_;
};

struct Extent {
  Floats peak = Floats::zero();
  Floats longest = Floats::zero();  // Of the sums of squares of the runs.
  Floats poison = Floats::zero();   // NaN unless all of those are finite.
};

SEMIAXIS_INLINE Extent extent_of(const float* strip, Index rows) {
  Extent extent;
  for (Index first = 0; first < rows; first += tuning::kShortRun) {
    std::array<Floats, 2> squares{Floats::zero(), Floats::zero()};
    for (Index row = first; row < std::min(first + tuning::kShortRun, rows); row += 2) {
      const Floats even = Floats::load(strip + row * kWidth);
      const Floats odd = Floats::load(strip + (row + 1) * kWidth);
      squares = {mul_add(even, even, squares[0]), mul_add(odd, odd, squares[1])};
      extent.peak = max(extent.peak, max(abs(even), abs(odd)));
    }
    extent.longest = max(extent.longest, squares[0] + squares[1]);
    extent.poison = mul_add(squares[0] + squares[1], Floats::zero(), extent.poison);
  }
  return extent;
}

// The least that keeps each value within 16 bits, and the squares of each run within 31.
SEMIAXIS_INLINE Floats step_for(const Extent& extent) {
  constexpr float kLargest = 32765;
  constexpr float kLongest = 46320;   // Below 2^15.5 by more than rounding can add.
  constexpr float kLeast = 0x1p-62F;  // Covers values whose squares underflow.
  static_assert(tuning::kShortRun <= 256);
  const Floats step = max(extent.peak * Floats::all(1 / kLargest),
                          sqrt(extent.longest) * Floats::all(1 / kLongest));
  return max(step, Floats::all(kLeast)) & (Floats::zero() < extent.peak);
}

SEMIAXIS_INLINE Floats low_halves() { return from_bits(SEMIAXIS_X86(set1_epi32)(0xffff)); }

// A value gets 16 more bits, random ones are added to those, and the carry rounds it.
SEMIAXIS_FLATTEN void round_strip(float* strip, Index rows, Noise noise, const Rounded& result) {
  const Extent extent = extent_of(strip, rows);
  const Floats step = step_for(extent);
  const Floats scale = (Floats::all(0x1p16F) / step) & (Floats::zero() < step);
  const Floats low_half = low_halves();
  const Floats ones = from_bits(SEMIAXIS_X86(set1_epi16)(1));
  const auto rounded = [&](Index row, Floats random) {
    const Bits fixed =
        SEMIAXIS_X86(cvtps_epi32)((Floats::load(strip + row * kWidth) * scale).lanes);
    return from_bits(SEMIAXIS_X86(add_epi32)(fixed, bits_of(random)));
  };
  Integers sum = ShortProduct::zero();
  for (Index row = 0; row < rows; row += 2) {
    const Floats random = noise.next();
    const Floats pair = shifted_down<16>(rounded(row, random & low_half)) |
                        and_not(rounded(row + 1, shifted_down<16>(random)), low_half);
    pair.store(strip + row / 2 * kWidth);
    sum = ShortProduct::add(pair, ones, sum);
  }
  step.store(result.steps);
  mul_add(ShortProduct::value(sum), step, extent.poison).store(result.sums);
  extent.peak.store(result.peaks);
}

SEMIAXIS_FLATTEN void narrow_strip(float* strip, Index rows) {
  const auto whole = [&](Index row) {
    return from_bits(SEMIAXIS_X86(cvtps_epi32)(Floats::load(strip + row * kWidth).lanes));
  };
  for (Index row = 0; row < rows; row += 2) {
    ((whole(row) & low_halves()) | shifted_up<16>(whole(row + 1))).store(strip + row / 2 * kWidth);
  }
}

template <class PairUp>
ShortPanel in_pairs(const Panel<float>& panel, const float* steps, const PairUp& pair_up) {
  for (Index col = 0; col < panel.cols; col += kWidth) {
    Floats::zero().store(panel.strips.at(panel.rows, col / kWidth));  // Completes an odd last row.
    pair_up(panel.strips.at(0, col / kWidth), col);
  }
  return {{panel.strips, ceil_div(panel.rows, 2), panel.cols}, steps};
}

}  // namespace

ShortPanel round_to_shorts(const Panel<float>& panel, Index first_seed, const Rounded& result) {
  return in_pairs(panel, result.steps, [&](float* strip, Index col) {
    round_strip(strip, panel.rows, Noise(first_seed + col),
                {result.steps + col, result.sums + col, result.peaks + col});
  });
}

ShortPanel narrow_to_shorts(const Panel<float>& panel, float* steps) {
  return in_pairs(panel, steps, [&](float* strip, Index col) {
    narrow_strip(strip, panel.rows);
    Floats::all(1).store(steps + col);
  });
}

void add_short_gram(const ShortPanel& left, const ShortPanel& right, Rows<double> sums,
                    const View& upcoming) {
#ifdef SEMIAXIS_WITH_VNNI
  if (__builtin_cpu_supports("avx512vnni")) {
    add_short_tiles_with_vnni(left, right, sums, upcoming);
    return;
  }
#endif
  add_short_tiles<ShortProduct>(left, right, sums, upcoming);
}

}  // namespace semiaxis

#endif
