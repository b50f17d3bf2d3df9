// A stack of symmetric eigenproblems, and the two ways to work through it.
#pragma once

#include <cstdint>

#include "runtime/view.hpp"

namespace semiaxis {

enum class EighMethod : std::uint8_t { kAuto, kJacobi, kQr, kDivide };

// Jacobi squares no entry, so its matrices are scaled up to this power of two. That leaves the most
// room below for a graded one.
inline constexpr int kJacobiExponent = 900;

// Only the lower triangles are used. For each matrix, `values` gets the wanted eigenvalues in
// ascending order and `vectors`, unless null, a row-major matrix with the eigenvectors in its
// columns.
template <class T>
struct EighProblem {
  View first_matrix;
  Index count = 0;
  Index stride = 0;  // Between matrices, in bytes.
  EighMethod method = EighMethod::kAuto;
  Range wanted;  // Counted from the smallest eigenvalue.
  T* values = nullptr;
  T* vectors = nullptr;

  [[nodiscard]] Index size() const { return first_matrix.rows; }

  [[nodiscard]] View matrix(Index number) const {
    View view = first_matrix;
    view.data += number * stride;
    return view;
  }

  [[nodiscard]] T* values_of(Index number) const { return values + number * wanted.size; }

  [[nodiscard]] Rows<T> vectors_of(Index number) const {
    return {vectors + number * size() * wanted.size, size(), wanted.size, wanted.size};
  }
};

// Each returns false if an entry is NaN or infinite.

// Picks the faster way, and threads it.
template <class T>
bool eigh(const EighProblem<T>& problem);

// The matrices `numbers`, as many at a time as a vector has lanes.
template <class T>
bool eigh_in_lanes(const EighProblem<T>& problem, Range numbers);

// One matrix, on all the threads that it can use.
template <class T>
bool eigh_single(const EighProblem<T>& problem, Index number);

}  // namespace semiaxis
