// Compiled for the baseline instruction set only.
#include "semiaxis/cpu.hpp"

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>

#include <array>
#endif

namespace semiaxis {

#if defined(_MSC_VER) && defined(_M_X64)

namespace {

bool has_cpuid_bits(int leaf, int which_register, unsigned bits) {
  std::array<int, 4> registers{};
  __cpuid(registers.data(), 0);
  if (registers[0] < leaf) return false;
  __cpuidex(registers.data(), leaf, 0);
  return (static_cast<unsigned>(registers[which_register]) & bits) == bits;
}

bool system_saves(unsigned state) { return (_xgetbv(0) & state) == state; }

}  // namespace

bool cpu_runs_avx2() {
  constexpr unsigned kFmaXsaveAvx = 1U << 12U | 1U << 27U | 1U << 28U;
  return has_cpuid_bits(1, 2, kFmaXsaveAvx) && has_cpuid_bits(7, 1, 1U << 5U) && system_saves(0x6);
}

bool cpu_runs_avx512() {
  constexpr unsigned kFoundationDqBwVl = 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U;
  return cpu_runs_avx2() && has_cpuid_bits(7, 1, kFoundationDqBwVl) && system_saves(0xe6);
}

#elif defined(__x86_64__)

bool cpu_runs_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

bool cpu_runs_avx512() {
  return cpu_runs_avx2() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vl");
}

#else

bool cpu_runs_avx2() { return false; }
bool cpu_runs_avx512() { return false; }

#endif

}  // namespace semiaxis
