#include "analysis/varimax.hpp"

#include <cmath>

#include "dense/pairs.hpp"
#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {
namespace {

// A slope below this share of the fourth moment is rounding error.
constexpr double kFlatSlope = 1e-14;

// With w = (x + iy)^2, the criterion is the real part of w's variance, which turns by four angles.
double best_angle(const double* x, const double* y, Index size) {
  using V = Vec<double>;
  V reals = V::zero();
  V halves = V::zero();
  V real_squares = V::zero();
  V half_squares = V::zero();
  V products = V::zero();
  for_each_vector<double>({0, size}, [&](auto at) {
    const V real = (at.load(x) - at.load(y)) * (at.load(x) + at.load(y));
    const V half = at.load(x) * at.load(y);  // Of the imaginary part.
    reals = reals + real;
    halves = halves + half;
    real_squares = mul_add(real, real, real_squares);
    half_squares = mul_add(half, half, half_squares);
    products = mul_add(real, half, products);
  });
  const auto count = static_cast<double>(size);
  const double u = reals.sum();
  const double v = 2 * halves.sum();
  const double slope = 4 * products.sum() - 2 * u * v / count;
  const double level = real_squares.sum() - 4 * half_squares.sum() - (u - v) * (u + v) / count;
  const double noise = kFlatSlope * (real_squares.sum() + 4 * half_squares.sum());
  return std::abs(slope) <= noise && level >= -noise ? 0 : std::atan2(slope, level) / 4;
}

}  // namespace

bool varimax_sweep(Rows<double> factors, Index variables, double stretch, double least_angle) {
  return sweep_pairs(factors.rows, tuning::kVarimaxBlock, work_of(factors.cols, 12),
                     [&](Index i, Index j) {
                       const double angle = best_angle(factors[i], factors[j], variables);
                       if (std::abs(angle) <= least_angle) return false;
                       rotate(factors[i], factors[j], std::cos(stretch * angle),
                              -std::sin(stretch * angle), factors.cols);
                       return true;
                     });
}

}  // namespace semiaxis
