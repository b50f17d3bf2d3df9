// One threaded pass over an operand that adds up its Gram matrix and its column totals.
//
// A task is a chunk of rows by a block of the result. It sums into memory of its own and then
// adds that to the result in the order of the chunks, so scratch memory depends neither on the
// number of rows nor, beyond one block, on the number of columns.
#pragma once

#include "kernels/gram.hpp"

namespace semiaxis {

// A column of weights, one for each sample. `unit` brings the largest near 1.
struct SampleWeights {
  View values;
  double unit = 1;
};

class Totals {
 public:
  explicit Totals(Index cols) : stride_(round_up(cols, kLanes<float>)), values_(3 * stride_, 0.0) {}

  [[nodiscard]] double* sums() { return values_.data(); }
  [[nodiscard]] double* squares() { return values_.data() + stride_; }
  [[nodiscard]] double* peaks() { return values_.data() + 2 * stride_; }

 private:
  Index stride_;
  Buffer<double> values_;
};

// With Z the operand, each sample times the root of its weight, adds Z'Z to the lower triangle
// of `gram` and Z's column totals to `totals`. An empty `gram` or a null pointer is skipped.
template <class T>
void sweep(const Operand<T>& operand, const SampleWeights* weights, Rows<double> gram,
           Totals* totals);

// A bound on the rounding error of an entry of that Gram matrix, relative to its terms.
template <class T>
double sweep_rounding(Index rows, Index cols);

// Equal columns would round alike, and their errors would add up instead of averaging out. So each
// column is multiplied by this factor, of few enough bits that float holds its square exactly.
double dither(Index column, Index rows);

// Zeroes the lower triangle.
void clear_gram(Rows<double> gram);

// Makes the full matrix  (G - sums sums' / count) * scale  from the lower triangle, where G is that
// of `gram` with the dither for `rows` divided out. `sums` may be null.
void finish_gram(Rows<double> gram, Index rows, const double* sums = nullptr, double count = 1,
                 double scale = 1);

}  // namespace semiaxis
