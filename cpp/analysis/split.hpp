// Each row of an operand, split into its scores and what those leave of it.
#pragma once

#include "kernels/operand.hpp"

namespace semiaxis {

// With S = operand * matrix and R = operand + S * back, the two rows of `squares` get the squared
// lengths of the rows of S and of R. R is kept in `residuals` if that has rows. Without `back`,
// it counts as zero.
void split_squares(const Operand<double>& operand, const View& matrix, const View* back,
                   Rows<double> squares, Rows<double> residuals);

}  // namespace semiaxis
