#pragma once

#include <pybind11/pybind11.h>

namespace semiaxis::bindings {

// Adds the iterative solvers to the module.
void define_iterations(pybind11::module_& module);

}  // namespace semiaxis::bindings
