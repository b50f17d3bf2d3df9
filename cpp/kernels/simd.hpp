// The vector type that every kernel is written in: Eigen's widest packet, with operators.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/eigen.hpp"
#include "runtime/view.hpp"

#ifdef __GNUC__
#define SEMIAXIS_INLINE inline __attribute__((always_inline))
#define SEMIAXIS_FLATTEN __attribute__((flatten, noinline))
#define SEMIAXIS_KEEP_ROLLED _Pragma("GCC unroll 1")
#define SEMIAXIS_UNROLL _Pragma("GCC unroll 32")
#else
#define SEMIAXIS_INLINE __forceinline
#define SEMIAXIS_FLATTEN [[msvc::flatten]]
#define SEMIAXIS_KEEP_ROLLED
#define SEMIAXIS_UNROLL
#endif

namespace semiaxis {

namespace packet = Eigen::internal;

template <class Body, Index... kIndices>
SEMIAXIS_INLINE void call_each(const Body& body,
                               std::integer_sequence<Index, kIndices...> /*all*/) {
  (body(std::integral_constant<Index, kIndices>{}), ...);
}

// A loop whose index is a constant from the start, which a pragma's is not. Only then can the
// compiler be relied on to keep a large array of vectors in registers.
template <Index kCount, class Body>
SEMIAXIS_INLINE void unrolled(const Body& body) {
  call_each(body, std::make_integer_sequence<Index, kCount>{});
}

template <class T>
inline constexpr Index kLanes = packet::packet_traits<T>::size;

static_assert(kLanes<float> == 2 * kLanes<double>, "Eigen has no SIMD for this processor");

template <class T>
struct Vec {
  using Scalar = T;
  using Packet = typename packet::packet_traits<T>::type;
  Packet lanes;

  static SEMIAXIS_INLINE Vec all(T value) { return {packet::pset1<Packet>(value)}; }
  static SEMIAXIS_INLINE Vec zero() { return all(T{0}); }
  static SEMIAXIS_INLINE Vec load(const T* from) { return {packet::ploadu<Packet>(from)}; }
  SEMIAXIS_INLINE void store(T* to) const { packet::pstoreu(to, lanes); }

  // These two touch only the first `count` lanes in memory. The other lanes load as zero.
  static SEMIAXIS_INLINE Vec load_first(const T* from, Index count);
  SEMIAXIS_INLINE void store_first(T* to, Index count) const;

  [[nodiscard]] SEMIAXIS_INLINE std::array<T, kLanes<T>> to_array() const {
    std::array<T, kLanes<T>> values;
    store(values.data());
    return values;
  }

  [[nodiscard]] SEMIAXIS_INLINE T first() const { return packet::pfirst(lanes); }
  [[nodiscard]] SEMIAXIS_INLINE T sum() const { return packet::predux(lanes); }
  [[nodiscard]] SEMIAXIS_INLINE T largest() const { return packet::predux_max(lanes); }

  friend SEMIAXIS_INLINE Vec operator+(Vec a, Vec b) { return {packet::padd(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator-(Vec a, Vec b) { return {packet::psub(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator*(Vec a, Vec b) { return {packet::pmul(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator/(Vec a, Vec b) { return {packet::pdiv(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec abs(Vec a) { return {packet::pabs(a.lanes)}; }
  friend SEMIAXIS_INLINE Vec max(Vec a, Vec b) { return {packet::pmax(a.lanes, b.lanes)}; }

  friend SEMIAXIS_INLINE Vec min(Vec a, Vec b) { return {packet::pmin(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec sqrt(Vec a) { return {packet::psqrt(a.lanes)}; }
  friend SEMIAXIS_INLINE Vec log(Vec a) { return {packet::plog(a.lanes)}; }

  // A comparison gives a mask: all bits set in the lanes where it holds.
  friend SEMIAXIS_INLINE Vec operator<(Vec a, Vec b) { return {packet::pcmp_lt(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator<=(Vec a, Vec b) {
    return {packet::pcmp_le(a.lanes, b.lanes)};
  }
  friend SEMIAXIS_INLINE Vec operator&(Vec a, Vec b) { return {packet::pand(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator|(Vec a, Vec b) { return {packet::por(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec operator^(Vec a, Vec b) { return {packet::pxor(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec and_not(Vec a, Vec b) { return {packet::pandnot(a.lanes, b.lanes)}; }
  friend SEMIAXIS_INLINE Vec select(Vec mask, Vec a, Vec b) {
    return (mask & a) | and_not(b, mask);
  }
  friend SEMIAXIS_INLINE bool any(Vec mask) { return (mask & all(1)).largest() != 0; }

  // `a`, negated in the lanes where `b` is negative.
  friend SEMIAXIS_INLINE Vec times_sign(Vec a, Vec b) {
    return a ^ (b & all(static_cast<T>(-0.0)));
  }

  // a * b + c
  friend SEMIAXIS_INLINE Vec mul_add(Vec a, Vec b, Vec c) {
    return {packet::pmadd(a.lanes, b.lanes, c.lanes)};
  }
};

// For a vector that is in memory anyway.
template <class V, class T = typename V::Scalar>
SEMIAXIS_INLINE T lane_of(const V& vector, Index i) {
  T value;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&vector) + i * sizeof(T), sizeof(T));
  return value;
}

template <class V>
SEMIAXIS_INLINE void set_lane(V& vector, Index i, typename V::Scalar value) {
  std::memcpy(reinterpret_cast<std::byte*>(&vector) + i * sizeof(value), &value, sizeof(value));
}

// Eigen 3.4 has no masked access for double, so these use the instructions directly.
#ifdef EIGEN_VECTORIZE_AVX512

template <class T>
SEMIAXIS_INLINE Vec<T> Vec<T>::load_first(const T* from, Index count) {
  const unsigned mask = (1U << static_cast<unsigned>(count)) - 1U;
  if constexpr (std::is_same_v<T, float>) {
    return {_mm512_maskz_loadu_ps(static_cast<__mmask16>(mask), from)};
  } else {
    return {_mm512_maskz_loadu_pd(static_cast<__mmask8>(mask), from)};
  }
}

template <class T>
SEMIAXIS_INLINE void Vec<T>::store_first(T* to, Index count) const {
  const unsigned mask = (1U << static_cast<unsigned>(count)) - 1U;
  if constexpr (std::is_same_v<T, float>) {
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>(mask), lanes);
  } else {
    _mm512_mask_storeu_pd(to, static_cast<__mmask8>(mask), lanes);
  }
}

#else

template <class T>
SEMIAXIS_INLINE Vec<T> Vec<T>::load_first(const T* from, Index count) {
#ifdef EIGEN_VECTORIZE_AVX2
  const __m256i mask =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count * 8 / kLanes<T>)),
                         _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  if constexpr (std::is_same_v<T, float>) {
    return {_mm256_maskload_ps(from, mask)};
  } else {
    return {_mm256_maskload_pd(from, mask)};
  }
#else
  std::array<T, kLanes<T>> values;
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kLanes<T>; ++i) values[i] = i < count ? from[i] : T{0};
  return load(values.data());
#endif
}

// AVX2's masked store is slower than this on AMD processors.
template <class T>
SEMIAXIS_INLINE void Vec<T>::store_first(T* to, Index count) const {
  const auto values = to_array();
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kLanes<T>; ++i) {
    if (i < count) to[i] = values[i];
  }
}

#endif

template <class T>
using Square = std::array<Vec<T>, kLanes<T>>;

#ifdef EIGEN_VECTORIZE_AVX512

// Eigen 3.4 goes through half vectors, at twice the cost.
template <class T>
SEMIAXIS_INLINE void transpose(Square<T>& square) {
  // Each round deals the even parts of two rows to the first, and the odd parts to the second.
  const auto deal = [&]<Index kApart>(const auto& parts) {
    unrolled<kLanes<T> / 2>([&](auto pair) {
      constexpr Index kRow = pair / kApart * 2 * kApart + pair % kApart;
      const auto first = square[kRow].lanes;
      const auto second = square[kRow + kApart].lanes;
      square[kRow].lanes = parts(first, second, std::integral_constant<int, 0x88>{});
      square[kRow + kApart].lanes = parts(first, second, std::integral_constant<int, 0xdd>{});
    });
  };
  if constexpr (std::is_same_v<T, float>) {
    const auto lanes = [](auto a, auto b, auto which) {
      return _mm512_shuffle_ps(a, b, which.value);
    };
    const auto quarters = [](auto a, auto b, auto which) {
      return _mm512_shuffle_f32x4(a, b, which.value);
    };
    deal.template operator()<1>(lanes);
    deal.template operator()<2>(lanes);
    deal.template operator()<4>(quarters);
    deal.template operator()<8>(quarters);
  } else {
    const auto quarters = [](auto a, auto b, auto which) {
      return _mm512_shuffle_f64x2(a, b, which.value);
    };
    deal.template operator()<1>([](auto a, auto b, auto which) {
      return which == 0x88 ? _mm512_unpacklo_pd(a, b) : _mm512_unpackhi_pd(a, b);
    });
    deal.template operator()<2>(quarters);
    deal.template operator()<4>(quarters);
  }
}

#else

// GCC notes that a packet type loses `may_alias` as a template argument. Nothing here needs it.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
#endif
template <class T>
SEMIAXIS_INLINE void transpose(Square<T>& square) {
  packet::PacketBlock<typename Vec<T>::Packet, kLanes<T>> block;
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kLanes<T>; ++i) block.packet[i] = square[i].lanes;
  packet::ptranspose(block);
  SEMIAXIS_UNROLL
  for (Index i = 0; i < kLanes<T>; ++i) square[i].lanes = block.packet[i];
}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif

// The lower and the upper lanes, as doubles.
SEMIAXIS_INLINE std::array<Vec<double>, 2> widen(Vec<float> values) {
  const auto x = values.lanes;
#ifdef EIGEN_VECTORIZE_AVX512
  return {{{_mm512_cvtps_pd(_mm512_castps512_ps256(x))},
           {_mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1))}}};
#elif defined(EIGEN_VECTORIZE_AVX)
  return {{{_mm256_cvtps_pd(_mm256_castps256_ps128(x))},
           {_mm256_cvtps_pd(_mm256_extractf128_ps(x, 1))}}};
#elif defined(EIGEN_VECTORIZE_SSE2)
  return {{{_mm_cvtps_pd(x)}, {_mm_cvtps_pd(_mm_movehl_ps(x, x))}}};
#else
  std::array<float, kLanes<float>> narrow;
  std::array<double, kLanes<float>> wide;
  packet::pstoreu(narrow.data(), x);
  std::copy(narrow.begin(), narrow.end(), wide.begin());
  return {Vec<double>::load(wide.data()), Vec<double>::load(wide.data() + kLanes<double>)};
#endif
}

// Adds the lanes to as many doubles.
SEMIAXIS_INLINE void add_to_doubles(Vec<double> values, double* sums) {
  (Vec<double>::load(sums) + values).store(sums);
}

SEMIAXIS_INLINE void add_to_doubles(Vec<float> values, double* sums) {
  auto halves = widen(values);
  add_to_doubles(halves[0], sums);
  add_to_doubles(halves[1], sums + kLanes<double>);
}

// Starts to bring a cache line nearer. It may lie outside the array, so the sum is of integers.
// GCC drops calls to a function that only prefetches, so such a function must be forced inline.
SEMIAXIS_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] Index bytes = 0) {
#ifdef __GNUC__
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes));
#endif
}

}  // namespace semiaxis
