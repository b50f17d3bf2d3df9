// Z'Z for a dense matrix of any type and order. Each product reads it from memory once.
#pragma once

#include <memory>

#include "kernels/operand.hpp"
#include "solvers/operator.hpp"

namespace semiaxis {

// The products are in T. The operand must have a feature map, and outlive the operator.
template <class T>
std::unique_ptr<Operator> gram_operator(const Operand<T>& operand);

}  // namespace semiaxis
