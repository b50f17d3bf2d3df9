// Two vectors that act as one of twice the lanes. In a chain of square roots and divisions, the
// steps of one then fill the waits of the other.
#pragma once

#include "kernels/simd.hpp"

namespace semiaxis {

template <class T>
struct Twin {
  using Scalar = T;
  using V = Vec<T>;
  V low, high;

  static SEMIAXIS_INLINE Twin all(T value) { return {V::all(value), V::all(value)}; }
  static SEMIAXIS_INLINE Twin zero() { return all(T{0}); }

  [[nodiscard]] SEMIAXIS_INLINE T sum() const { return (low + high).sum(); }
  [[nodiscard]] SEMIAXIS_INLINE T largest() const { return max(low, high).largest(); }
  friend SEMIAXIS_INLINE bool any(Twin mask) { return any(mask.low | mask.high); }

  friend SEMIAXIS_INLINE Twin abs(Twin a) { return {abs(a.low), abs(a.high)}; }
  friend SEMIAXIS_INLINE Twin sqrt(Twin a) { return {sqrt(a.low), sqrt(a.high)}; }

#define SEMIAXIS_ON_BOTH(name)                         \
  friend SEMIAXIS_INLINE Twin name(Twin a, Twin b) {   \
    return {name(a.low, b.low), name(a.high, b.high)}; \
  }
  SEMIAXIS_ON_BOTH(operator+)
  SEMIAXIS_ON_BOTH(operator-)
  SEMIAXIS_ON_BOTH(operator*)
  SEMIAXIS_ON_BOTH(operator/)
  SEMIAXIS_ON_BOTH(operator<)
  SEMIAXIS_ON_BOTH(operator<=)
  SEMIAXIS_ON_BOTH(operator&)
  SEMIAXIS_ON_BOTH(operator|)
  SEMIAXIS_ON_BOTH(and_not)
  SEMIAXIS_ON_BOTH(max)
  SEMIAXIS_ON_BOTH(min)
  SEMIAXIS_ON_BOTH(times_sign)
#undef SEMIAXIS_ON_BOTH

  friend SEMIAXIS_INLINE Twin select(Twin mask, Twin a, Twin b) {
    return {select(mask.low, a.low, b.low), select(mask.high, a.high, b.high)};
  }
  friend SEMIAXIS_INLINE Twin mul_add(Twin a, Twin b, Twin c) {
    return {mul_add(a.low, b.low, c.low), mul_add(a.high, b.high, c.high)};
  }
};

}  // namespace semiaxis
