#include "dense/secular.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

using V = Vec<double>;
constexpr Index kWidth = kLanes<double>;
constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();

// After this many steps every other one bisects, which ends within the range of the exponent.
constexpr int kTrustedSteps = 30;
constexpr int kMostSteps = 1000;

// The sums of f's terms, and of their slopes, over the poles on each side of the root.
struct Sums {
  V left = V::zero();
  V left_slope = V::zero();
  V right = V::zero();
  V right_slope = V::zero();

  [[nodiscard]] V value() const { return (V::all(1) + left) + right; }
  [[nodiscard]] V slope() const { return left_slope + right_slope; }
};

// Roots `first` to `first + kWidth - 1`. Lanes past the last root repeat it.
class RootGroup {
 public:
  RootGroup(const double* poles, const double* weights, Index size, Index first,
            double total_weight)
      : poles_(poles), weights_(weights), size_(size), first_(first) {
    std::array<std::array<double, kWidth>, 5> lanes;
    for (Index lane = 0; lane < kWidth; ++lane) {
      const Index i = std::min(first + lane, size - 1);
      const Index next = std::min(i + 1, size - 1);
      lanes[0][lane] = poles[i];
      lanes[1][lane] = poles[next];
      lanes[2][lane] = weights[i];
      lanes[3][lane] = weights[next];
      // The last root is within the total weight of its pole: in the near half of this interval.
      lanes[4][lane] = next > i ? poles[next] - poles[i] : 2.002 * total_weight;
    }
    const V gap = V::load(lanes[4].data());
    const V half = gap * V::all(0.5);
    origin_ = V::load(lanes[0].data());
    offset_ = half;
    sums_ = evaluate();

    from_right_ = sums_.value() < V::zero();
    origin_ = select(from_right_, V::load(lanes[1].data()), origin_);
    origin_weight_ = select(from_right_, V::load(lanes[3].data()), V::load(lanes[2].data()));
    far_pole_ = select(from_right_, V::zero() - gap, gap);
    offset_ = far_pole_ * V::all(0.5);
    low_ = min(offset_, V::zero());
    high_ = max(offset_, V::zero());
  }

  void solve(double epsilon, double* origins, double* offsets) {
    // No pole is nearer than the origin, so a Newton step this short leaves an error below epsilon.
    const V short_step = V::all(std::sqrt(epsilon) / 4);
    V searching = V::zero() < V::all(1);
    V exact_weight = searching;
    V previous = V::zero();
    for (int step = 0; step < kMostSteps; ++step) {
      const V value = sums_.value();
      const V size = abs(offset_);
      const V newton = value / sums_.slope();
      const V nearly = searching & (abs(newton) <= short_step * size);
      const V noise = V::all(kRounding) * (V::all(1) + sums_.right - sums_.left);
      const V stuck = (abs(value) <= noise) | (high_ - low_ <= V::all(kRounding) * size);
      offset_ = offset_ - (nearly & newton);
      searching = and_not(searching, nearly | stuck);
      if (!any(searching)) {
        origin_.store(origins);
        offset_.store(offsets);
        return;
      }

      const V below = value < V::zero();
      low_ = select(below, offset_, low_);
      high_ = select(below, high_, offset_);
      exact_weight = exact_weight ^
                     ((V::zero() < value * previous) & (abs(previous) < V::all(10) * abs(value)));
      previous = value;
      const V guess = model_root(exact_weight);
      const V usable =
          step > kTrustedSteps && step % 2 == 0 ? V::zero() : (low_ < guess) & (guess < high_);
      offset_ = select(searching, select(usable, guess, (low_ + high_) * V::all(0.5)), offset_);
      sums_ = evaluate();
    }
    throw NoConvergence("the secular equation did not converge");
  }

 private:
  // Each side is summed from its far end, where the terms are small.
  [[nodiscard]] Sums evaluate() const {
    Sums sums;
    const auto reciprocal = [&](Index j) {
      return V::all(1) / ((V::all(poles_[j]) - origin_) - offset_);
    };
    const auto add = [&](Index j, V inverse, V& sum, V& slope) {
      const V term = V::all(weights_[j]) * inverse;
      sum = sum + term;
      slope = mul_add(term, inverse, slope);
    };
    const Index mixed_end = std::min(first_ + kWidth, size_);
    for (Index j = 0; j <= first_; ++j) add(j, reciprocal(j), sums.left, sums.left_slope);
    for (Index j = size_ - 1; j >= mixed_end; --j) {
      add(j, reciprocal(j), sums.right, sums.right_slope);
    }
    for (Index j = first_ + 1; j < mixed_end; ++j) {
      const V inverse = reciprocal(j);
      add(j, min(inverse, V::zero()), sums.left, sums.left_slope);
      add(j, max(inverse, V::zero()), sums.right, sums.right_slope);
    }
    return sums;
  }

  // The root of  c - near / x + far / (far_pole - x),  fitted to f's value and slope. The near
  // weight is the origin's own, or else carries the slope of its whole side; each is slow where the
  // other is fast.
  [[nodiscard]] V model_root(V exact_weight) const {
    const V near_side = select(from_right_, sums_.right_slope, sums_.left_slope);
    const V far_side = select(from_right_, sums_.left_slope, sums_.right_slope);
    const V square = offset_ * offset_;
    const V near_slope = select(exact_weight, min(origin_weight_ / square, near_side), near_side);
    const V far_slope = far_side + (near_side - near_slope);
    const V distance = far_pole_ - offset_;
    const V near_weight = near_slope * square;
    const V far_weight = far_slope * distance * distance;
    const V constant = (sums_.value() + near_slope * offset_ - far_slope * distance) * far_pole_;

    const V linear = constant + near_weight + far_weight;
    const V skew = constant - near_weight + far_weight;
    const V radical = sqrt(mul_add(skew, skew, V::all(4) * near_weight * far_weight));
    const V positive = V::zero() < linear;
    return far_pole_ * select(positive, near_weight + near_weight, linear - radical) /
           select(positive, linear + radical, constant + constant);
  }

  const double* poles_;
  const double* weights_;
  Index size_;
  Index first_;
  Sums sums_;
  V from_right_;
  V origin_;
  V origin_weight_;
  V far_pole_;  // This and the rest are measured from the origin.
  V offset_;
  V low_;
  V high_;
};

}  // namespace

SecularProblem::SecularProblem(Index capacity) : arrays_(Matrix<double>::zeros(5, capacity)) {}

void SecularProblem::add_pole(double pole, double z_entry) {
  poles()[size_] = pole;
  z()[size_] = z_entry;
  weights()[size_] = z_entry * z_entry;
  ++size_;
}

// `cost` is the number of divisions for each pair of a pole and a root.
template <class Body>
void SecularProblem::for_each_lane_group(Index cost, const Body& body) const {
  const Index tasks = ceil_div(size_, tuning::kSecularTaskRoots);
  const int threads = threads_for(tasks, work_of(size_, size_, cost, tuning::kDivisionCost));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range part = piece(size_, tuning::kSecularTaskRoots, task);
    for (Index first = part.start; first < part.end(); first += kWidth) body(first);
  });
}

void SecularProblem::find_roots(double epsilon) {
  const double total_weight = std::accumulate(weights(), weights() + size_, 0.0);
  for_each_lane_group(5, [&](Index first) {
    RootGroup(poles(), weights(), size_, first, total_weight)
        .solve(epsilon, origins() + first, offsets() + first);
  });
}

// z_j^2 is the product of (root_i - pole_j) over all i, over that of (pole_i - pole_j) for i != j.
void SecularProblem::correct_z() {
  for_each_lane_group(1, [&](Index first) {
    const V pole = V::load(poles() + first);
    V product = V::all(1);
    for (Index i = 0; i < size_; ++i) {
      V to_pole = V::all(poles()[i]) - pole;
      if (i >= first && i < first + kWidth) {
        to_pole = select(V::zero() < abs(to_pole), to_pole, V::all(1));
      }
      product = product * (((V::all(origins()[i]) - pole) + V::all(offsets()[i])) / to_pole);
    }
    times_sign(sqrt(abs(product)), V::load(z() + first)).store(z() + first);
  });
}

void SecularProblem::project(const double* a, const double* b, double* onto_a,
                             double* onto_b) const {
  for_each_lane_group(1, [&](Index first) {
    const V origin = V::load(origins() + first);
    const V offset = V::load(offsets() + first);
    V squares = V::zero();
    V along_a = V::zero();
    V along_b = V::zero();
    for (Index j = 0; j < size_; ++j) {
      const V entry = V::all(z()[j]) / ((V::all(poles()[j]) - origin) - offset);
      squares = mul_add(entry, entry, squares);
      along_a = mul_add(entry, V::all(a[j]), along_a);
      along_b = mul_add(entry, V::all(b[j]), along_b);
    }
    const V length = sqrt(squares);
    (along_a / length).store(onto_a + first);
    (along_b / length).store(onto_b + first);
  });
}

void SecularProblem::reorder_poles(const Index* order) {
  for (double* array : {poles(), z()}) {
    std::copy_n(array, size_, weights());  // No longer needed.
    for (Index j = 0; j < size_; ++j) array[j] = weights()[order[j]];
  }
}

template <class T>
void SecularProblem::eigenvector(Index i, double* scratch, T* vector) const {
  const V origin = V::all(origins()[i]);
  const V offset = V::all(offsets()[i]);
  const double* entries = z();
  const double* at_poles = poles();
  for_each_vector<double>({0, size_}, [&](auto at) {
    at.store(scratch, at.load(entries) / ((at.load(at_poles) - origin) - offset));
  });
  const double factor = 1 / std::sqrt(dot(scratch, scratch, size_));
  for (Index j = 0; j < size_; ++j) vector[j] = static_cast<T>(scratch[j] * factor);
}

template void SecularProblem::eigenvector(Index, double*, float*) const;
template void SecularProblem::eigenvector(Index, double*, double*) const;

}  // namespace semiaxis
