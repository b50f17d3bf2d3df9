// What the block solvers share: their terms, and the eigenproblem of a projected matrix.
#pragma once

#include <functional>
#include <vector>

#include "runtime/matrix.hpp"
#include "solvers/operator.hpp"

namespace semiaxis {

struct Progress {
  std::vector<double> values;  // The largest Ritz values, descending.
  std::vector<double> residuals;
  double norm = 0;  // The largest entry of the projected matrix, in magnitude.
  Index steps = 0;  // Block products so far.
};

struct Verdict {
  Index more_steps = 0;  // Until the next report. Zero ends the iteration.
  Index accepted = 0;    // How many Ritz vectors it then returns.
};

// Decides when to stop. It may also throw.
using Judge = std::function<Verdict(const Progress&)>;

// Multiplies an operator by a power of two, chosen at its first product, so that squares of its
// images stay in range.
class ScaledOperator {
 public:
  explicit ScaledOperator(Operator& matrix) : matrix_(matrix) {}

  void apply(Rows<double> vectors, Rows<double> images);

  // Asks the judge, in the operator's own units.
  [[nodiscard]] Verdict report(Progress progress, const Judge& judge) const;

 private:
  Operator& matrix_;
  int exponent_ = 0;
  bool is_first_ = true;
};

// The `count` largest eigenpairs of a lower triangle. Returns the vectors in columns, and sets the
// values and the norm.
Matrix<double> ritz_pairs(Rows<double> projected, Index count, Progress& progress);

Matrix<double> copy_of(Rows<double> rows);

}  // namespace semiaxis
