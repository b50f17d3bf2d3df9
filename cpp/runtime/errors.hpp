#pragma once

#include <stdexcept>

namespace semiaxis {

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// An iteration reached its limit.
struct NoConvergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A product held NaN or infinity.
struct NotFinite : std::runtime_error {
  NotFinite() : std::runtime_error("a product is not finite") {}
};

}  // namespace semiaxis
