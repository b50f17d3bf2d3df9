#pragma once

#include <cfenv>

namespace semiaxis {

// Another library may have set this thread to flush subnormals, which the workers do not.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace semiaxis
