// The core's operators from their Python forms, which forms.py lists.
#pragma once

#include <functional>
#include <memory>

#include "bindings/arrays.hpp"
#include "solvers/operator.hpp"

namespace semiaxis::bindings {

// `make` does the costly part, and needs no GIL. The Python form and this must outlive the
// operator.
struct OperatorSource {
  Index size = 0;
  std::function<std::unique_ptr<Operator>()> make;
};

// `single` allows products in float.
OperatorSource operator_of(const py::object& form, bool single);

}  // namespace semiaxis::bindings
