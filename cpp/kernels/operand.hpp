// A matrix that is centred and scaled as it is read, and never stored in that form.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/simd.hpp"
#include "runtime/buffer.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

// Maps each value x of a feature to  (x * unit - mean - mean_low) * scale.
//
// `unit` is a power of two that keeps the subtraction from overflowing. The mean comes in two
// parts because, far from zero, one number cannot hold it as finely as the spread requires.
template <class T>
class FeatureMap {
 public:
  explicit FeatureMap(Index features)
      : features_(features),
        stride_(round_up(features, kLanes<T>) + kLanes<T>),
        terms_(4 * stride_, T{0}) {}

  void set(Index feature, double unit, double mean, double mean_low, double scale) {
    const auto shift = static_cast<T>(mean);
    const double remainder = (mean - static_cast<double>(shift)) + mean_low;
    terms_[feature] = static_cast<T>(unit);
    terms_[stride_ + feature] = -shift;
    terms_[2 * stride_ + feature] = static_cast<T>(scale);
    terms_[3 * stride_ + feature] = static_cast<T>(-remainder * scale);
  }

  // Without units, the map is  (x + minus_shift - remainder) * scale.
  [[nodiscard]] bool has_units() const {
    return std::any_of(terms_.data(), terms_.data() + features_, [](T unit) { return unit != 1; });
  }
  [[nodiscard]] const T* minus_shifts() const { return terms_.data() + stride_; }
  [[nodiscard]] double scale(Index feature) const { return terms_[2 * stride_ + feature]; }

  [[nodiscard]] double remainder(Index feature) const {
    return scale(feature) == 0 ? 0 : -terms_[3 * stride_ + feature] / scale(feature);
  }

  // Whether it only subtracts whole numbers that lie between the two.
  [[nodiscard]] bool only_shifts_within(T low, T high) const {
    for (Index j = 0; j < features_; ++j) {
      const T shift = -minus_shifts()[j];
      const bool is_whole = low <= shift && shift <= high && shift == std::rint(shift);
      if (!is_whole || scale(j) != 1 || remainder(j) != 0) return false;
    }
    return !has_units();
  }

  struct Terms {
    Vec<T> unit, minus_shift, scale, offset;

    SEMIAXIS_INLINE Vec<T> operator()(Vec<T> x) const {
      return mul_add(mul_add(x, unit, minus_shift), scale, offset);
    }
  };

  // The map of the features from `first` on, one in each lane.
  [[nodiscard]] SEMIAXIS_INLINE Terms across_lanes(Index first) const {
    const T* at = terms_.data() + first;
    return {Vec<T>::load(at), Vec<T>::load(at + stride_), Vec<T>::load(at + 2 * stride_),
            Vec<T>::load(at + 3 * stride_)};
  }

  // The map of one feature, in every lane.
  [[nodiscard]] SEMIAXIS_INLINE Terms in_all_lanes(Index feature) const {
    const T* at = terms_.data() + feature;
    return {Vec<T>::all(at[0]), Vec<T>::all(at[stride_]), Vec<T>::all(at[2 * stride_]),
            Vec<T>::all(at[3 * stride_])};
  }

 private:
  Index features_;
  Index stride_;
  Buffer<T> terms_;
};

template <class T>
struct Operand {
  View view;
  const FeatureMap<T>* map = nullptr;  // Null leaves the values as they are.
  bool features_are_rows = false;
  Index first_feature = 0;
  const T* sample_factors = nullptr;  // Need a map, and a vector of padding. Null stands for ones.

  // Whether its values are whole numbers of magnitude 255 at most.
  [[nodiscard]] bool holds_bytes() const {
    const T low = view.element == Element::kInt8 ? -128 : 0;
    return view.holds_bytes() && sample_factors == nullptr &&
           (map == nullptr || map->only_shifts_within(low, low + 255));
  }

  [[nodiscard]] Operand transposed() const {
    return {view.transposed(), map, !features_are_rows, first_feature, sample_factors};
  }

  [[nodiscard]] Operand slice(Range rows) const {
    Operand part = *this;
    part.view = view.block(rows, {0, view.cols});
    if (features_are_rows) {
      part.first_feature += rows.start;
    } else if (sample_factors != nullptr) {
      part.sample_factors += rows.start;
    }
    return part;
  }
};

}  // namespace semiaxis
