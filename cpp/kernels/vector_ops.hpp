// Operations on contiguous vectors. Unlike Eigen's, their rounding ignores the address.
#pragma once

#include <array>

#include "kernels/simd.hpp"

namespace semiaxis {

// Loads and stores for one step of `for_each_vector`: a whole vector, or the last few lanes.
template <class T, bool kWhole>
struct Lanes {
  Index start;
  Index count;

  SEMIAXIS_INLINE Vec<T> load(const T* vector) const {
    return kWhole ? Vec<T>::load(vector + start) : Vec<T>::load_first(vector + start, count);
  }

  SEMIAXIS_INLINE void store(T* vector, Vec<T> values) const {
    if constexpr (kWhole) {
      values.store(vector + start);
    } else {
      values.store_first(vector + start, count);
    }
  }
};

template <class T, class Step>
SEMIAXIS_INLINE void for_each_vector(Range range, const Step& step) {
  Index i = range.start;
  for (; i + kLanes<T> <= range.end(); i += kLanes<T>) step(Lanes<T, true>{i, kLanes<T>});
  if (i < range.end()) step(Lanes<T, false>{i, range.end() - i});
}

template <class T>
inline T dot(const T* x, const T* y, Index size) {
  constexpr Index kChains = 4;
  std::array<Vec<T>, kChains> sums;
  sums.fill(Vec<T>::zero());
  Index i = 0;
  for (; i + kChains * kLanes<T> <= size; i += kChains * kLanes<T>) {
    SEMIAXIS_UNROLL
    for (Index c = 0; c < kChains; ++c) {
      const Index at = i + c * kLanes<T>;
      sums[c] = mul_add(Vec<T>::load(x + at), Vec<T>::load(y + at), sums[c]);
    }
  }
  for_each_vector<T>({i, size - i},
                     [&](auto at) { sums[0] = mul_add(at.load(x), at.load(y), sums[0]); });
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum();
}

// y += factor * x
template <class T>
inline void add_multiple(T factor, const T* x, T* y, Index size) {
  const Vec<T> a = Vec<T>::all(factor);
  for_each_vector<T>({0, size}, [&](auto at) { at.store(y, mul_add(a, at.load(x), at.load(y))); });
}

template <class T>
inline void rescale(T* x, T factor, Index size) {
  const Vec<T> a = Vec<T>::all(factor);
  for_each_vector<T>({0, size}, [&](auto at) { at.store(x, a * at.load(x)); });
}

// (x, y) = (c x - s y, s x + c y), for c >= 0. Rutishauser's form, as corrections to x and y:
// a cosine that rounds to 1 would lengthen them a little with every rotation.
template <class T>
inline void rotate(T* x, T* y, T cosine, T sine, Index size) {
  const Vec<T> s = Vec<T>::all(sine);
  const Vec<T> half_tangent = Vec<T>::all(sine / (1 + cosine));
  for_each_vector<T>({0, size}, [&](auto at) {
    const Vec<T> old_x = at.load(x);
    const Vec<T> old_y = at.load(y);
    at.store(x, old_x - s * mul_add(half_tangent, old_x, old_y));
    at.store(y, mul_add(s, old_x - half_tangent * old_y, old_y));
  });
}

// The largest magnitude, or NaN if a value is not finite.
template <class T>
inline T peak_magnitude(const T* x, Index size) {
  Vec<T> peak = Vec<T>::zero();
  Vec<T> poison = Vec<T>::zero();
  for_each_vector<T>({0, size}, [&](auto at) {
    const Vec<T> values = at.load(x);
    peak = max(peak, abs(values));
    poison = poison + values * Vec<T>::zero();
  });
  return peak.largest() + poison.sum();
}

// A separate dot product in each lane.
template <class V>
SEMIAXIS_INLINE V dot_lanes(const V* x, const V* y, Index size) {
  V even = V::zero();
  V odd = size % 2 != 0 ? x[size - 1] * y[size - 1] : V::zero();
  for (Index k = 0; k + 1 < size; k += 2) {
    even = mul_add(x[k], y[k], even);
    odd = mul_add(x[k + 1], y[k + 1], odd);
  }
  return even + odd;
}

}  // namespace semiaxis
