#pragma once

#include <stdexcept>

namespace semiaxis {

// An iteration reached its limit.
struct NoConvergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace semiaxis
