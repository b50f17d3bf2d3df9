// The QR iteration on one tridiagonal matrix of any size.
#pragma once

#include "dense/eigenvectors.hpp"
#include "dense/tridiagonalize.hpp"

namespace semiaxis {

// Returns the wanted eigenvalues, ascending. `vectors` may be null.
template <class T>
std::vector<double> tridiagonal_qr(const Tridiagonal& matrix, Range wanted,
                                   Eigenvectors<T>* vectors);

}  // namespace semiaxis
