#pragma once

#include "kernels/operand.hpp"

namespace semiaxis {

// gram = Z Z', the products of the samples with each other: the small side of wide data.
// The operand's features must be its columns, and mapped. Returns the rounding, as `sweep` does.
template <class T>
double row_gram(const Operand<T>& operand, Rows<double> gram);

}  // namespace semiaxis
