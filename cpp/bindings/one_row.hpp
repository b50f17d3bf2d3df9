// The scores of a single row, with as little as possible around the product.
#pragma once

#include <pybind11/pybind11.h>

namespace semiaxis::bindings {

void define_one_row(pybind11::module_& module);

}  // namespace semiaxis::bindings
