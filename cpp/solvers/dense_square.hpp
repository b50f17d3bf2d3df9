// A dense square matrix of any type and strides as an operator.
#pragma once

#include <memory>

#include "solvers/operator.hpp"

namespace semiaxis {

// With products in T. Little more than one triangle is read.
template <class T>
std::unique_ptr<Operator> symmetric_operator(const View& matrix);

// One vector at a time, in double.
std::unique_ptr<Operator> square_operator(const View& matrix);

}  // namespace semiaxis
