// The sign convention: a vector's largest entry is positive, and among near ties the first decides.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/vector_ops.hpp"

namespace semiaxis {

// Entries above this share of the largest are tied: they differ by less than a result's accuracy.
template <class Result>
inline constexpr double kTied = 1 - (std::is_same_v<Result, float> ? 1e-5 : 1e-10);

// Adding zero turns -0 into 0.
template <class V>
SEMIAXIS_INLINE V with_signs(V values, V signs) {
  return times_sign(values, signs) + V::zero();
}

template <class T, class Result = T>
void orient(T* vector, Index size) {
  const T threshold = peak_magnitude(vector, size) * static_cast<T>(kTied<Result>);
  const T* deciding =
      std::find_if(vector, vector + size, [&](T x) { return std::abs(x) >= threshold; });
  if (deciding == vector + size) return;
  const Vec<T> signs = Vec<T>::all(*deciding);
  for_each_vector<T>({0, size},
                     [&](auto at) { at.store(vector, with_signs(at.load(vector), signs)); });
}

// For one vector in each lane, whose entries `entry(i)` gives: the entries that decide the signs.
template <class V, class Result = typename V::Scalar, class Entry>
SEMIAXIS_INLINE V orienting_signs(Index size, const Entry& entry) {
  V peak = V::zero();
  for (Index i = 0; i < size; ++i) peak = max(peak, abs(entry(i)));
  const V threshold = peak * V::all(static_cast<typename V::Scalar>(kTied<Result>));
  V deciding = V::zero();
  for (Index i = size - 1; i >= 0; --i) {
    deciding = select(threshold <= abs(entry(i)), entry(i), deciding);
  }
  return deciding;
}

}  // namespace semiaxis
