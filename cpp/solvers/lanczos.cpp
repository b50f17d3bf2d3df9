#include "solvers/lanczos.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/vector_ops.hpp"
#include "solvers/basis.hpp"

namespace semiaxis {
namespace {

class Lanczos {
 public:
  Lanczos(Operator& matrix, const View& locked, const LanczosSizes& sizes)
      : matrix_(matrix),
        sizes_(sizes),
        locked_(locked.rows),
        vectors_(locked_ + sizes.capacity + sizes.block, matrix.size()),
        basis_(vectors_),
        projected_(Matrix<double>::zeros(sizes.capacity + sizes.block, sizes.capacity)) {
    basis_.load(0, locked);
    basis_.draw(next_block());
    basis_.orthonormalize(next_block());
  }

  Matrix<double> run(const Judge& judge) {
    for (Index report_at = sizes_.first_steps;;) {
      extend();
      const bool is_full = size_ + sizes_.block > sizes_.capacity;
      if (!is_full && progress_.steps < report_at) continue;
      const Matrix<double> ritz = ritz_pairs(projected_.block({0, size_}, {0, size_}),
                                             std::min(size_, sizes_.kept), progress_);
      const Matrix<double> coupling = coupling_of(ritz);
      const Verdict verdict = matrix_.report(progress_, judge);
      if (verdict.more_steps == 0) {
        basis_.combine({locked_, size_}, ritz.block({0, size_}, {0, verdict.accepted}));
        return copy_of(vectors_.slice({locked_, verdict.accepted}));
      }
      report_at = progress_.steps + verdict.more_steps;
      if (is_full) restart(ritz, coupling);
    }
  }

 private:
  [[nodiscard]] Range next_block() const { return {locked_ + size_, sizes_.block}; }

  void extend() {
    const Index block = sizes_.block;
    const Range current = next_block();
    const Range fresh{current.end(), block};
    matrix_.apply(vectors_.slice(current), vectors_.slice(fresh));
    const Matrix<double> factors(fresh.end(), block);
    basis_.orthonormalize(fresh, {locked_, coupled_from_}, factors);
    for (Index i = 0; i < 2 * block; ++i) {
      std::copy_n(factors[current.start + i], block, projected_[size_ + i] + size_);
    }
    coupled_from_ = size_;
    size_ += block;
    ++progress_.steps;
  }

  // B E' S, whose columns' lengths are the residuals.
  Matrix<double> coupling_of(Rows<double> ritz) {
    auto coupling = Matrix<double>::zeros(sizes_.block, ritz.cols);
    progress_.residuals.assign(ritz.cols, 0.0);
    for (Index i = 0; i < sizes_.block; ++i) {
      for (Index j = size_ - sizes_.block; j < size_; ++j) {
        add_multiple(projected_[size_ + i][j], ritz[j], coupling[i], ritz.cols);
      }
      for (Index c = 0; c < ritz.cols; ++c) {
        progress_.residuals[c] += coupling[i][c] * coupling[i][c];
      }
    }
    for (double& residual : progress_.residuals) residual = std::sqrt(residual);
    return coupling;
  }

  // The Ritz vectors become the basis. T is then diagonal, and all of them couple to P.
  void restart(Rows<double> ritz, Rows<double> coupling) {
    const Range pending = next_block();
    basis_.combine({locked_, size_}, ritz);
    size_ = ritz.cols;
    coupled_from_ = 0;
    fill<double>(projected_, 0.0);
    for (Index i = 0; i < size_; ++i) projected_[i][i] = progress_.values[i];
    for (Index i = 0; i < sizes_.block; ++i) {
      std::copy_n(vectors_[pending.start + i], vectors_.cols, vectors_[locked_ + size_ + i]);
      std::copy_n(coupling[i], size_, projected_[size_ + i]);
    }
  }

  ScaledOperator matrix_;
  LanczosSizes sizes_;
  Index locked_;
  Matrix<double> vectors_;  // The locked vectors, Q and P.
  Basis basis_;
  Matrix<double> projected_;  // The lower triangle of T, and below it B E'.
  Index size_ = 0;            // Of Q.
  Index coupled_from_ = 0;    // The first vector of Q whose image has a component along P.
  Progress progress_;
};

}  // namespace

Matrix<double> lanczos(Operator& matrix, const View& locked, const LanczosSizes& sizes,
                       const Judge& judge) {
  return Lanczos(matrix, locked, sizes).run(judge);
}

}  // namespace semiaxis
