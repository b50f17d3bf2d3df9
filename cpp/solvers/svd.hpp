// Singular values and right singular vectors to the accuracy of a backward-stable SVD.
//
// Z'Z loses the singular values below sqrt(eps) times the largest. But its eigenvectors V make the
// columns of Y = Z V nearly orthogonal, so Y'Y is graded: each entry is accurate relative to the
// lengths of its own two columns. Jacobi's method keeps that accuracy (Demmel and Veselic, 1992).
#pragma once

#include "kernels/operand.hpp"

namespace semiaxis {

// `basis` holds V, or a part of it, in its columns. With `centred`, Y is centred once more, which
// removes the rounding error of Z's means. The values descend, and the vectors are in rows.
// If the norm of their squares is below `plain_norm`, a quicker solver stands in for Jacobi's.
void refined_svd(const Operand<double>& operand, const View& basis, bool centred, double* values,
                 Rows<double> vectors, double plain_norm = 0);

}  // namespace semiaxis
