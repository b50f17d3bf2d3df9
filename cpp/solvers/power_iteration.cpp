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
  if (const double square = dot(x, x, size); square > 1e-200 && square < 1e200) {
    rescale(x, 1 / std::sqrt(square), size);
    return std::sqrt(square);
  }
  const double peak = peak_magnitude(x, size);
  if (!(peak > 0)) return peak;
  for (Index i = 0; i < size; ++i) x[i] /= peak;
  const double length = std::sqrt(dot(x, x, size));
  rescale(x, 1 / length, size);
  return peak * length;
}

// Of y - factor * x.
double length_of_difference(const double* y, double factor, const double* x, Index size) {
  const Vec<double> minus = Vec<double>::all(-factor);
  Vec<double> squares = Vec<double>::zero();
  for_each_vector<double>({0, size}, [&](auto at) {
    const Vec<double> difference = mul_add(minus, at.load(x), at.load(y));
    squares = mul_add(difference, difference, squares);
  });
  return std::sqrt(squares.sum());
}

}  // namespace

PowerResult power_iteration(Operator& matrix, double* vector, const PowerOptions& options) {
  const Index size = matrix.size();
  Buffer<double> current(size);
  Buffer<double> next(size);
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
    const double residual = length_of_difference(next.data(), cosine, current.data(), size);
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
