// Making the rounding errors of a Gram matrix average out, and measuring how far they do.
//
// Equal columns, or equal chunks of rows, would round alike, and their errors would add up. So each
// column of each chunk is multiplied by a factor of its own, which is divided out of the chunk's
// sums.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "runtime/scramble.hpp"

namespace semiaxis {

// Sums this short round too little to need dither, and small examples stay exact.
inline constexpr Index kLongestUndithered = 16;

template <class T>
class Dither {
 public:
  // The factors are 1 until some are drawn.
  explicit Dither(Index cols) : factors_(round_up(cols, kLanes<T>), T{1}), inverses_(cols, 1.0) {}

  // `first` numbers the factors among all those of the sweep.
  void draw(Index first, Index count) {
    for (Index j = 0; j < count; ++j) {
      factors_[j] = static_cast<T>(1 + scramble(first + j));
      inverses_[j] = 1 / static_cast<double>(factors_[j]);
    }
  }

  [[nodiscard]] const T* factors() const { return factors_.data(); }
  [[nodiscard]] const double* inverses() const { return inverses_.data(); }

 private:
  Buffer<T> factors_;
  Buffer<double> inverses_;
};

// Independent errors add in squares. The parts of a sum of k equal chunks therefore err by
// 1 / sqrt(k) of what the whole would, but a sum that one chunk dominates gains nothing.
class Concentration {
 public:
  explicit Concentration(Index cols) : squares_(Matrix<double>::zeros(2, cols)) {}

  // Takes in row `i` of the lower triangle of a block on the diagonal, which starts at `first`.
  void add_row(const double* row, Index i, Index first) {
    double* rows = squares_[0] + first;
    Vec<double> own = Vec<double>::zero();
    for_each_vector<double>({0, i}, [&](auto at) {
      const Vec<double> squares = at.load(row) * at.load(row);
      at.store(rows, at.load(rows) + squares);
      own = own + squares;
    });
    rows[i] += own.sum() + row[i] * row[i];
    squares_[1][first + i] += row[i] * row[i];
  }

  // From 0 to 1: the worst case over the rows and the diagonal entries of the whole sum.
  [[nodiscard]] double relative_to(const Concentration& whole) const {
    double worst = 0;
    for (Index kind = 0; kind < 2; ++kind) {
      for (Index j = 0; j < squares_.cols; ++j) {
        const double parts = squares_[kind][j];
        if (parts > 0) worst = std::max(worst, parts / whole.squares_[kind][j]);
      }
    }
    return worst > 0 && worst < 1 ? std::sqrt(worst) : 1;
  }

 private:
  Matrix<double> squares_;
};

}  // namespace semiaxis
