// Operators over a sparse matrix. Their products are in double whatever its type: a sum over many
// equal rows, which one-hot data is full of, would drift in float.
#pragma once

#include <memory>

#include "kernels/sparse_bands.hpp"
#include "solvers/fused_gram.hpp"

namespace semiaxis {

std::unique_ptr<Operator> gram_operator(const SparseView& matrix, OuterTerms terms);

std::unique_ptr<Operator> square_operator(const SparseView& matrix);

}  // namespace semiaxis
