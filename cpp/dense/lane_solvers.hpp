// Small symmetric eigenproblems, one in each SIMD lane.
//
// `matrix` holds the lower triangles, scaled as the method needs, and is overwritten.
// `values` come unsorted. `vectors` gets the eigenvectors in rows, unless it has no rows.
#pragma once

#include "kernels/simd.hpp"

namespace semiaxis {

// Householder reduction and QR iteration. `scratch` has room for 3 n vectors.
template <class V>
void qr_in_lanes(Rows<V> matrix, V* values, Rows<V> vectors, V* scratch);

// Cyclic two-sided Jacobi, with the stopping rule that gives high relative accuracy.
void jacobi_in_lanes(Rows<Vec<double>> matrix, Vec<double>* values, Rows<Vec<double>> vectors);

}  // namespace semiaxis
