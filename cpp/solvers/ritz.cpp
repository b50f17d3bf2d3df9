#include "solvers/ritz.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "dense/eigh.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/errors.hpp"

namespace semiaxis {

void ScaledOperator::apply(Rows<double> vectors, Rows<double> images) {
  matrix_.apply(vectors, images);
  if (is_first_) {
    double peak = 0;
    for (Index i = 0; i < images.rows; ++i) {
      peak = std::max(peak, peak_magnitude(images[i], images.cols));
    }
    const int exponent = peak > 0 ? std::clamp(std::ilogb(peak), -1020, 1020) : 0;
    exponent_ = std::abs(exponent) > 100 ? exponent : 0;
    is_first_ = false;
  }
  for (Index i = 0; exponent_ != 0 && i < images.rows; ++i) {
    rescale(images[i], std::ldexp(1.0, -exponent_), images.cols);
  }
}

Verdict ScaledOperator::report(Progress progress, const Judge& judge) const {
  const double unit = std::ldexp(1.0, exponent_);
  rescale(progress.values.data(), unit, std::ssize(progress.values));
  rescale(progress.residuals.data(), unit, std::ssize(progress.residuals));
  progress.norm *= unit;
  const Verdict verdict = judge(progress);
  if (verdict.more_steps < 0 || verdict.accepted < 0 ||
      verdict.accepted > std::ssize(progress.values)) {
    throw std::invalid_argument("the verdict is out of range");
  }
  return verdict;
}

Matrix<double> ritz_pairs(Rows<double> projected, Index count, Progress& progress) {
  const Index size = projected.rows;
  Buffer<double> ascending(size * count);
  progress.values.resize(count);
  const EighProblem<double> problem{
      projected.view(), 1, 0, EighMethod::kAuto, {size - count, count}, progress.values.data(),
      ascending.data()};
  if (!eigh(problem)) throw NotFinite();
  std::ranges::reverse(progress.values);
  Matrix<double> vectors(size, count);
  for (Index i = 0; i < size; ++i) {
    std::reverse_copy(&ascending[i * count], &ascending[i * count] + count, vectors[i]);
    progress.norm = std::max(progress.norm, peak_magnitude(projected[i], i + 1));
  }
  return vectors;
}

Matrix<double> copy_of(Rows<double> rows) {
  Matrix<double> copy(rows.rows, rows.cols);
  for (Index i = 0; i < rows.rows; ++i) std::copy_n(rows[i], rows.cols, copy[i]);
  return copy;
}

}  // namespace semiaxis
