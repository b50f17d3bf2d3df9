#pragma once

#include <cstdint>

#include "runtime/index.hpp"

namespace semiaxis {

// A fixed pseudo-random number in [0, 1) for each index (the SplitMix64 mixing function).
// It has no state, so results depend neither on a seed nor on the order of the calls.
constexpr double scramble(Index index) {
  auto bits = (static_cast<std::uint64_t>(index) + 1U) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
}

}  // namespace semiaxis
