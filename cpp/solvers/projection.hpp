#pragma once

#include "kernels/operand.hpp"
#include "kernels/sparse_bands.hpp"

namespace semiaxis {

// result = operand * matrix * diag(factors) + bias, with the operand centred and scaled as it is
// read. `bias` and `factors` may be null. Returns whether the result is finite, which NaN or
// infinity anywhere in the operand rules out.
template <class T>
bool project(const Operand<T>& operand, const View& matrix, const T* bias, Rows<T> result,
             const T* factors = nullptr);

// The same for a sparse matrix as it is stored, and a bias that is not null. The products are in
// double.
template <class T>
bool project(const SparseView& sparse, const View& matrix, const double* bias, Rows<T> result);

}  // namespace semiaxis
