#include "solvers/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/short_gram.hpp"
#include "solvers/shift.hpp"
#include "solvers/sweep.hpp"
#include "solvers/triangle.hpp"

namespace semiaxis {
namespace {

// Each repeat gains nearly all the digits of the working type, so few can ever be needed.
constexpr int kMostPasses = 8;

// Magnitudes whose squares, and the squares of their last digits, can be summed in T.
template <class T>
constexpr double kSmallestSafe = std::is_same_v<T, float> ? 0x1p-30 : 0x1p-180;
template <class T>
constexpr double kLargestSafe = std::is_same_v<T, float> ? 0x1p50 : 0x1p180;

template <class T>
class MomentsPass {
 public:
  MomentsPass(const View& data, const Weights* weights, const Moments& result)
      : data_(data), result_(result), cross_(result.scatter.rows == data.cols), totals_(0) {
    count_ = static_cast<double>(data.rows);
    if (weights != nullptr) {
      weights_ = {weights->values, std::ldexp(1.0, -std::max(std::ilogb(weights->largest), -1000))};
      count_ = weights->total * weights_.unit;
    }
    guess_means(
        data,
        weights != nullptr ? sample_rows(weights->values, weights->total) : sample_rows(data.rows),
        result.mean);
    std::fill_n(result.exponents, data.cols, 0);
    for (Index j = 0; j < data.cols; ++j) shift(j) = usable_shift(shift(j));
  }

  std::optional<double> complete(const Noisy* noisy) {
    for (int passes = 1;; ++passes) {
      const double rounding = run(noisy);
      if (rescale_columns()) continue;  // At most once for each column.
      if (!sums_are_finite()) return std::nullopt;
      if (passes >= kMostPasses || !has_poor_shift()) {
        finish();
        return rounding;
      }
      shift_to_means();
    }
  }

  double largest_step(Index j) { return totals_.steps()[j] / unit(j); }

 private:
  double run(const Noisy* noisy) {
    FeatureMap<T> map(data_.cols);
    for (Index j = 0; j < data_.cols; ++j) map.set(j, unit(j), shift(j), 0, 1);
    totals_ = Totals(data_.cols);
    if (cross_) clear_lower(result_.scatter);
    const double rounding =
        sweep(Operand<T>{data_, &map}, weights_.values.rows != 0 ? &weights_ : nullptr,
              cross_ ? result_.scatter : Rows<double>{}, &totals_, noisy);
    for (Index j = 0; cross_ && j < data_.cols; ++j) totals_.squares()[j] = result_.scatter[j][j];
    return rounding;
  }

  // Gives a unit to each column that is out of range. Returns whether any was.
  bool rescale_columns() {
    using Limits = std::numeric_limits<T>;
    bool changed = false;
    for (Index j = 0; j < data_.cols; ++j) {
      const double magnitude = std::max(totals_.peaks()[j], std::abs(shift(j)));
      const bool out_of_range =
          magnitude > kLargestSafe<T> || (magnitude > 0 && magnitude < kSmallestSafe<T>);
      if (!out_of_range || result_.exponents[j] != 0) continue;
      result_.exponents[j] =
          std::clamp(std::ilogb(magnitude), Limits::min_exponent, Limits::max_exponent - 2);
      shift(j) = static_cast<T>(shift(j) * unit(j));
      changed = true;
    }
    return changed;
  }

  bool sums_are_finite() {
    return std::all_of(totals_.sums(), totals_.sums() + data_.cols,
                       [](double sum) { return std::isfinite(sum); });
  }

  // Whether a shift was so far from the mean that over a third of the sum of squares cancels.
  bool has_poor_shift() {
    for (Index j = 0; j < data_.cols; ++j) {
      const bool poor = 3 * totals_.sums()[j] * offset(j) > totals_.squares()[j];
      if (poor && nearest_shift(j) != shift(j)) return true;
    }
    return false;
  }

  void shift_to_means() {
    for (Index j = 0; j < data_.cols; ++j) shift(j) = nearest_shift(j);
  }

  void finish() {
    const Rows<double> scatter = result_.scatter;
    const double* sums = totals_.sums();
    const double weight_scale = 1 / weights_.unit;
    if (cross_) complete_gram(scatter, sums, count_, weight_scale);
    for (Index i = 0; i < data_.cols; ++i) {
      const double step = offset(i);
      scatter[cross_ ? i : 0][i] =
          std::max(0.0, totals_.squares()[i] - step * sums[i]) * weight_scale;

      // Knuth's exact sum of two numbers.
      const double mean = shift(i) + step;
      const double step_taken = mean - shift(i);
      result_.mean_low[i] = ((shift(i) - (mean - step_taken)) + (step - step_taken)) / unit(i);
      result_.mean[i] = mean / unit(i);
    }
  }

  // Until `finish`, the place of the mean holds the shift, in the column's unit.
  [[nodiscard]] double& shift(Index j) const { return result_.mean[j]; }
  [[nodiscard]] double unit(Index j) const {
    return result_.exponents[j] == 0 ? 1 : std::ldexp(1.0, -result_.exponents[j]);
  }
  double offset(Index j) { return totals_.sums()[j] / count_; }
  double nearest_shift(Index j) { return usable_shift(shift(j) + offset(j)); }

  // A whole one keeps the sums of bytes exact, and is within a standard deviation of their mean.
  [[nodiscard]] double usable_shift(double mean) const {
    return data_.holds_bytes() && weights_.values.rows == 0 ? std::rint(mean)
                                                            : static_cast<T>(mean);
  }

  View data_;
  Moments result_;
  bool cross_;
  SampleWeights weights_;
  double count_ = 0;
  Totals totals_;
};

}  // namespace

template <class T>
std::optional<double> moments(const View& data, const Weights* weights, const Moments& result) {
  if (data.holds_bytes() && weights == nullptr) {
    return MomentsPass<float>(data, nullptr, result).complete(nullptr);
  }
  return MomentsPass<T>(data, weights, result).complete(nullptr);
}

std::optional<double> noisy_moments(const View& data, Index first_row, const Moments& result,
                                    double* steps) {
  if (!kHasShortProducts) return std::nullopt;
  MomentsPass<float> pass(data, nullptr, result);
  const Noisy noisy{first_row};
  const std::optional<double> rounding = pass.complete(&noisy);
  for (Index j = 0; j < data.cols; ++j) steps[j] = pass.largest_step(j);
  return rounding;
}

template std::optional<double> moments<float>(const View&, const Weights*, const Moments&);
template std::optional<double> moments<double>(const View&, const Weights*, const Moments&);

}  // namespace semiaxis
