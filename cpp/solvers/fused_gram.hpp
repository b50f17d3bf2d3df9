// Z'Z as an operator, where Z is a stored matrix X that is centred, scaled and weighted on the way:
//
//   Z[i][j] = rows.scale[i] * (X[i][j] - rows.shift[i] * cols.shift[j]) * cols.scale[j]
//
// For centring, one shift is the means and the other is all ones. These terms touch only the
// vectors, so a subclass computes plain X'(X V), a band of rows at a time.
#pragma once

#include <vector>

#include "runtime/buffer.hpp"
#include "solvers/operator.hpp"

namespace semiaxis {

struct OuterTerms {
  struct Side {
    std::vector<double> shift;
    std::vector<double> scale;
  };

  Side rows;
  Side cols;
};

class FusedGram : public Operator {
 public:
  void apply(Rows<double> vectors, Rows<double> images) final;

 protected:
  // `multiply` gets at most `most_vectors` at a time, and shares them among `tasks` tasks.
  FusedGram(OuterTerms terms, Index tasks, Index most_vectors);

  // `scores` has a row for each of `rows`, and a column for each vector.
  void adjust(Index task, Range rows, Rows<double> scores);

 private:
  // Must call `adjust` on each band of X V before it multiplies that by X'.
  virtual void multiply(Rows<double> vectors, Rows<double> images) = 0;

  OuterTerms terms_;
  bool is_plain_;
  Index tasks_;
  Index most_vectors_;
  Buffer<double> scaled_;
  Buffer<double> along_col_shift_;
  Buffer<double> along_row_shift_;  // For each task.
};

}  // namespace semiaxis
