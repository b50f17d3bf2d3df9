// Jacobi's method for a symmetric matrix of any size, in its one-sided form.
//
// With A = R'R, rotating the rows of R until they are orthogonal leaves R'R unchanged. Each row is
// then an eigenvector times the root of its eigenvalue (Veselic and Hari, 1989). Errors are
// relative to each row's own length, so the small eigenvalues of a graded matrix keep their digits.
//
// Both functions take the matrix in full, and replace it by its eigenvectors, in rows, with the
// eigenvalues in descending order.
#pragma once

#include <functional>

#include "runtime/view.hpp"

namespace semiaxis {

// A matrix that is not positive definite is shifted until it is. After each failed attempt,
// `restore` must fill it in again.
void jacobi(Rows<double> matrix, double* values, const std::function<void()>& restore);

// For a graded Gram matrix. Eigenvalues of up to some tens of eps^2 times the largest become zero.
void jacobi_semidefinite(Rows<double> matrix, double* values);

}  // namespace semiaxis
