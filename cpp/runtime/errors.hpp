#pragma once

#include <stdexcept>

namespace semiaxis {

// An iteration reached its limit.
struct NoConvergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A product held NaN or infinity.
struct NotFinite : std::runtime_error {
  NotFinite() : std::runtime_error("a product is not finite") {}
};

}  // namespace semiaxis
