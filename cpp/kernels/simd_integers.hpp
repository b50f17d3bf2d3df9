// Operations on x86 that read the lanes of a float vector as 32-bit integers.
#pragma once

#include <cstdint>

#include "kernels/simd.hpp"

namespace semiaxis {

// Eigen 3.4 lacks most of these for its wider integer packets.
#ifdef EIGEN_VECTORIZE_AVX512
#define SEMIAXIS_X86(name) _mm512_##name
SEMIAXIS_INLINE auto bits_of(Vec<float> x) { return _mm512_castps_si512(x.lanes); }
SEMIAXIS_INLINE Vec<float> from_bits(__m512i x) { return {_mm512_castsi512_ps(x)}; }
#elif defined(EIGEN_VECTORIZE_AVX)
#define SEMIAXIS_X86(name) _mm256_##name
SEMIAXIS_INLINE auto bits_of(Vec<float> x) { return _mm256_castps_si256(x.lanes); }
SEMIAXIS_INLINE Vec<float> from_bits(__m256i x) { return {_mm256_castsi256_ps(x)}; }
#else
#define SEMIAXIS_X86(name) _mm_##name
SEMIAXIS_INLINE auto bits_of(Vec<float> x) { return _mm_castps_si128(x.lanes); }
SEMIAXIS_INLINE Vec<float> from_bits(__m128i x) { return {_mm_castsi128_ps(x)}; }
#endif

using Bits = decltype(bits_of(Vec<float>{}));

// For sums in a loop. Given the intrinsics' own type, GCC keeps each twice, and spills them.
struct Integers {
#ifdef __GNUC__
  using Lanes = std::int32_t __attribute__((vector_size(sizeof(Bits))));
#else
  using Lanes = Bits;
#endif
  Lanes lanes;

  static SEMIAXIS_INLINE Integers of(Bits bits) { return {Lanes(bits)}; }
  [[nodiscard]] SEMIAXIS_INLINE Bits bits() const { return Bits(lanes); }
};

template <int kBits>
SEMIAXIS_INLINE Vec<float> shifted_up(Vec<float> x) {
  return from_bits(SEMIAXIS_X86(slli_epi32)(bits_of(x), kBits));
}
template <int kBits>
SEMIAXIS_INLINE Vec<float> shifted_down(Vec<float> x) {
  return from_bits(SEMIAXIS_X86(srli_epi32)(bits_of(x), kBits));
}

}  // namespace semiaxis
