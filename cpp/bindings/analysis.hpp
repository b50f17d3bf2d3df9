#pragma once

#include "bindings/arrays.hpp"

namespace semiaxis::bindings {

void define_analysis(py::module_& module);

}  // namespace semiaxis::bindings
