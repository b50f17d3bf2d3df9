// A band of a sparse matrix times a dense one, in double.
//
// Each stored entry meets a whole row of the dense operand, so a few vectors cost little more than
// one. The dense matrices must have `sparse_width` columns.
#pragma once

#include "kernels/sparse_bands.hpp"

namespace semiaxis {

constexpr Index sparse_width(Index vectors) {
  return vectors == 1 ? 1 : round_up(vectors, tuning::kSparseWidth);
}

// result += band * right
void add_band_product(const SparseBands& bands, Index band, Rows<double> right,
                      Rows<double> result);

// result += band' * right
void add_transposed_band_product(const SparseBands& bands, Index band, Rows<double> right,
                                 Rows<double> result);

}  // namespace semiaxis
