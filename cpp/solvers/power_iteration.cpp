#include "solvers/power_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/vector_ops.hpp"
#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// Returns the length that the vector had, without squaring anything large or small.
double normalize(double* x, Index size) {
  const double peak = peak_magnitude(x, size);
  if (!(peak > 0)) return peak;
  for (Index i = 0; i < size; ++i) x[i] /= peak;
  const double length = std::sqrt(dot(x, x, size));
  rescale(x, 1 / length, size);
  return peak * length;
}

}  // namespace

PowerResult power_iteration(Operator& matrix, double* vector, const PowerOptions& options) {
  const Index size = matrix.size();
  Buffer<double> current(size);
  Buffer<double> next(size);
  Buffer<double> difference(size);
  std::copy_n(vector, size, current.data());
  normalize(current.data(), size);

  PowerResult result;
  result.residual = std::numeric_limits<double>::infinity();
  double previous = std::numeric_limits<double>::quiet_NaN();
  while (!result.converged && result.iterations < options.most_iterations) {
    check_interrupt();
    matrix.apply({current.data(), 1, size, size}, {next.data(), 1, size, size});
    ++result.iterations;
    const double stretch = normalize(next.data(), size);
    if (!std::isfinite(stretch)) {
      result.eigenvalue = std::numeric_limits<double>::quiet_NaN();
      break;
    }
    const double cosine = dot(current.data(), next.data(), size);
    std::copy_n(next.data(), size, difference.data());
    add_multiple(-cosine, current.data(), difference.data(), size);
    const double residual = std::sqrt(dot(difference.data(), difference.data(), size));
    const double eigenvalue = stretch * cosine;

    // If A is far from symmetric, a small residual is not enough: the eigenvalue must settle too.
    // What is left of its movement is at most about its last step times the steps so far.
    const double steps =
        std::min(static_cast<double>(result.iterations),
                 options.tolerance / (16 * std::numeric_limits<double>::epsilon()));
    const bool settled = std::abs(eigenvalue - previous) * steps <= options.tolerance * stretch;
    result.converged = stretch == 0 || (residual <= options.tolerance && settled);
    if (result.converged || residual < result.residual) {
      result.eigenvalue = eigenvalue;
      result.residual = residual;
      std::copy_n(current.data(), size, vector);
    }
    if (options.keep_history) {
      result.history.insert(result.history.end(), {eigenvalue, residual});
      result.history.insert(result.history.end(), current.data(), current.data() + size);
    }
    previous = eigenvalue;
    std::swap(current, next);
  }
  return result;
}

}  // namespace semiaxis
