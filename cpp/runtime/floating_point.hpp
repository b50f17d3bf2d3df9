// Another library may have set this thread to flush subnormals or to round another way, which the
// workers do not. These restore the defaults while they live.
#pragma once

#include <cfenv>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace semiaxis {

class DefaultEnvironment {
 public:
  DefaultEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

#if defined(__x86_64__) || defined(_M_X64)
// For float and double alone. Saving the x87 unit takes as long as a small call's work.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatingPoint() { _mm_setcsr(callers_); }

 private:
  unsigned callers_ = _mm_getcsr();
};
#else
using DefaultFloatingPoint = DefaultEnvironment;
#endif

}  // namespace semiaxis
