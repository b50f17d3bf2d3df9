#include "solvers/block_power.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/vector_ops.hpp"
#include "solvers/basis.hpp"

namespace semiaxis {

Matrix<double> block_power(Operator& matrix, const View& locked, const View& start, Index block,
                           const Judge& judge) {
  const Index size = matrix.size();
  const Range fixed{0, locked.rows};
  const Range current{fixed.end(), block};
  const Range images{current.end(), block};
  const Matrix<double> vectors(images.end(), size);
  const Matrix<double> projected(block, block);
  Buffer<double> difference(size);
  Basis basis(vectors);
  ScaledOperator scaled(matrix);
  basis.load(0, locked);
  basis.load(current.start, start);
  basis.draw(current.part(start.rows, block));

  Progress progress;
  progress.residuals.resize(block);
  for (;;) {
    basis.orthonormalize(current);
    scaled.apply(vectors.slice(current), vectors.slice(images));
    ++progress.steps;
    basis.project_out(fixed, images);
    basis.dots(current, images, projected);
    const Matrix<double> ritz = ritz_pairs(projected, block, progress);
    basis.combine(current, ritz);
    basis.combine(images, ritz);
    for (Index i = 0; i < block; ++i) {
      std::copy_n(vectors[images.start + i], size, difference.data());
      add_multiple(-progress.values[i], vectors[current.start + i], difference.data(), size);
      progress.residuals[i] = std::sqrt(dot(difference.data(), difference.data(), size));
    }
    const Verdict verdict = scaled.report(progress, judge);
    if (verdict.more_steps == 0) return copy_of(vectors.slice({current.start, verdict.accepted}));
    basis.load(current.start, vectors.slice(images).view());
  }
}

}  // namespace semiaxis
