// Eigenvalues and eigenvectors of a stack of real symmetric matrices.
#pragma once

#include <cstdint>

#include "runtime/view.hpp"

namespace semiaxis {

enum class EighMethod : std::uint8_t { kAuto, kJacobi, kQr, kDivide };

struct Stack {
  View first;
  Index count = 0;
  Index stride = 0;  // In bytes.

  View operator[](Index i) const {
    View matrix = first;
    matrix.data += i * stride;
    return matrix;
  }
};

// Uses only the lower triangles. `wanted` counts from the smallest eigenvalue. For each matrix,
// `values` gets those in ascending order and `vectors`, unless null, an n x wanted.size row-major
// matrix with the eigenvectors in its columns. Returns false if an entry is NaN or infinite.
template <class T>
bool eigh(const Stack& stack, EighMethod method, Range wanted, T* values, T* vectors);

}  // namespace semiaxis
