// One threaded pass over an operand that adds up its Gram matrix and its column totals.
//
// A task is a chunk of rows by a block of the result. It sums into memory of its own and then
// adds that to the result in the order of the chunks, so scratch memory depends neither on the
// number of rows nor, beyond one block, on the number of columns.
#pragma once

#include "kernels/gram.hpp"

namespace semiaxis {

// At most so many roundings come before a product: those of mapping its two factors.
inline constexpr Index kRoundingsInPacking = 8;

// A column of weights, one for each sample. `unit` brings the largest near 1.
struct SampleWeights {
  View values;
  double unit = 1;
};

// Asks for the sums of the data rounded to 16 bits, as kernels/short_gram.hpp describes. It needs
// floats, a Gram matrix and totals, and no weights.
struct Noisy {
  Index first_row;  // Rows with different numbers get independent noise.
};

class Totals {
 public:
  explicit Totals(Index cols) : stride_(round_up(cols, kLanes<float>)), values_(4 * stride_, 0.0) {}

  [[nodiscard]] double* sums() { return values_.data(); }
  [[nodiscard]] double* squares() { return values_.data() + stride_; }
  [[nodiscard]] double* peaks() { return values_.data() + 2 * stride_; }
  // With `Noisy`, the largest step that each column was rounded to.
  [[nodiscard]] double* steps() { return values_.data() + 3 * stride_; }

 private:
  Index stride_;
  Buffer<double> values_;
};

// With Z the operand, each row times the root of its weight, adds Z'Z to the lower triangle of
// `gram` and Z's column totals to `totals`. An empty `gram` or a null pointer is skipped. Weights
// need a feature map, with the features in columns.
//
// In floats, an unweighted operand that `holds_bytes` is summed exactly.
//
// For a mapped operand and a `gram` that started as zero, returns how large the rounding error of
// an entry may be, relative to its terms.
template <class T>
double sweep(const Operand<T>& operand, const SampleWeights* weights, Rows<double> gram,
             Totals* totals, const Noisy* noisy = nullptr);

}  // namespace semiaxis
