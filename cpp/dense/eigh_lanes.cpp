// Moves small matrices into SIMD lanes, each scaled on its own, and their results back out.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "dense/eigh.hpp"
#include "dense/lane_solvers.hpp"
#include "dense/signs.hpp"
#include "kernels/tuning.hpp"
#include "kernels/twin.hpp"
#include "runtime/buffer.hpp"
#include "runtime/convert.hpp"

namespace semiaxis {
namespace {

// Results are in T, and the arithmetic is in V.
template <class T, class V>
class LaneGroup {
  using Work = typename V::Scalar;

 public:
  static constexpr Index kCount = sizeof(V) / sizeof(Work);

  explicit LaneGroup(const EighProblem<T>& problem)
      : problem_(problem),
        n_(problem.size()),
        stride_(n_ / 2 * 2 + 1),
        storage_((2 * stride_ + 4) * n_ + ceil_div(n_ * n_, kCount)) {
    matrix_ = {storage_.data(), n_, n_, stride_};
    vectors_ = {matrix_[n_], problem.vectors != nullptr ? n_ : 0, n_, stride_};
    values_ = matrix_[2 * n_];
    scratch_ = values_ + n_;
  }

  bool solve(Range numbers) {
    load(numbers);
    if (!normalize()) return false;
    if constexpr (std::is_same_v<V, Vec<double>>) {
      if (problem_.method == EighMethod::kJacobi) jacobi_in_lanes(matrix_, values_, vectors_);
    }
    if (problem_.method != EighMethod::kJacobi) qr_in_lanes(matrix_, values_, vectors_, scratch_);
    store(numbers);
    return true;
  }

 private:
  void load(Range numbers) {
    for (Index i = 0; numbers.size < kCount && i < n_; ++i) {
      std::fill_n(matrix_[i], i + 1, V::zero());
    }
    auto* staging = reinterpret_cast<T*>(scratch_ + 3 * n_);
    for (Index lane = 0; lane < numbers.size; ++lane) {
      const Rows<const T> source = read_rows(problem_.matrix(numbers.start + lane), staging);
      for (Index i = 0; i < n_; ++i) {
        for (Index j = 0; j <= i; ++j) set_lane(matrix_[i][j], lane, source[i][j]);
      }
    }
  }

  // Scales by a power of two, in two steps because for subnormal entries it is out of range.
  bool normalize() {
    using Limits = std::numeric_limits<Work>;
    V peak = V::zero();
    V poison = V::zero();
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j <= i; ++j) {
        peak = max(peak, abs(matrix_[i][j]));
        poison = poison | (matrix_[i][j] * V::zero());
      }
    }
    if (std::isnan(poison.sum())) return false;
    const V shrink =
        V::all(problem_.method == EighMethod::kJacobi ? std::ldexp(Work{1}, -kJacobiExponent) : 1);
    const auto power_below = [&](V size) {
      return min(max((size * shrink) & V::all(Limits::infinity()), V::all(Limits::min())),
                 V::all(1 / Limits::min()));
    };
    units_[0] = power_below(peak);
    const V first = V::all(1) / units_[0];
    units_[1] = power_below(peak * first);
    const V second = V::all(1) / units_[1];
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j <= i; ++j) matrix_[i][j] = matrix_[i][j] * first * second;
    }
    return true;
  }

  void store(Range numbers) {
    V* ranks = scratch_;
    for (Index i = 0; i < n_; ++i) {
      V rank = V::zero();
      for (Index j = 0; j < i; ++j) rank = rank + ((values_[j] <= values_[i]) & V::all(1));
      for (Index j = i + 1; j < n_; ++j) rank = rank + ((values_[j] < values_[i]) & V::all(1));
      ranks[i] = rank;
    }
    for (Index i = 0; i < n_; ++i) values_[i] = values_[i] * units_[1] * units_[0];
    for (Index i = 0; i < vectors_.rows; ++i) {
      V* vector = vectors_[i];
      const V signs = orienting_signs<V, T>(n_, [&](Index j) { return vector[j]; });
      for (Index j = 0; j < n_; ++j) vector[j] = with_signs(vector[j], signs);
    }

    const Range wanted = problem_.wanted;
    for (Index lane = 0; lane < numbers.size; ++lane) {
      const Index number = numbers.start + lane;
      for (Index i = 0; i < n_; ++i) {
        const Index place = static_cast<Index>(lane_of(ranks[i], lane)) - wanted.start;
        if (place < 0 || place >= wanted.size) continue;
        problem_.values_of(number)[place] = static_cast<T>(lane_of(values_[i], lane));
        if (vectors_.rows == 0) continue;
        const Rows<T> target = problem_.vectors_of(number);
        for (Index j = 0; j < n_; ++j) {
          target[j][place] = static_cast<T>(lane_of(vectors_[i][j], lane));
        }
      }
    }
  }

  const EighProblem<T>& problem_;
  Index n_;
  Index stride_;
  Buffer<V> storage_;
  Rows<V> matrix_;
  Rows<V> vectors_;
  V* values_;
  V* scratch_;  // 3 n vectors, then room to convert one matrix.
  std::array<V, 2> units_{};
};

template <class T, class V>
bool solve_groups(const EighProblem<T>& problem, Range numbers) {
  LaneGroup<T, V> group(problem);
  for (Index offset = 0; offset < numbers.size; offset += LaneGroup<T, V>::kCount) {
    if (!group.solve(numbers.part(offset, LaneGroup<T, V>::kCount))) return false;
  }
  return true;
}

}  // namespace

template <class T>
bool eigh_in_lanes(const EighProblem<T>& problem, Range numbers) {
  // A graded float matrix can span more than float's range once it is scaled.
  if (problem.method == EighMethod::kJacobi) return solve_groups<T, Vec<double>>(problem, numbers);
  const bool repays_twins = numbers.size > kLanes<T> && problem.size() <= tuning::kTwinLargest;
  return repays_twins ? solve_groups<T, Twin<T>>(problem, numbers)
                      : solve_groups<T, Vec<T>>(problem, numbers);
}

template bool eigh_in_lanes(const EighProblem<float>&, Range);
template bool eigh_in_lanes(const EighProblem<double>&, Range);

}  // namespace semiaxis
