#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace semiaxis {

// Another library may have set this thread to flush subnormals, which the workers do not.
class DefaultFloatingPoint {
 public:
#if defined(__x86_64__) || defined(_M_X64)
  // <cfenv> would also save the x87 unit, which takes as long as a small call's work.
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatingPoint() { _mm_setcsr(callers_); }

 private:
  unsigned callers_ = _mm_getcsr();
#else
  DefaultFloatingPoint() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
#endif
};

}  // namespace semiaxis
