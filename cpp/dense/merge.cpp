#include "dense/merge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace semiaxis {
namespace {

// The whole matrix has a norm near 1. Below this, squares and products could underflow.
constexpr double kLeastTolerance = 1e-40;

enum class Support : std::uint8_t { kFirstHalf, kBoth, kSecondHalf };

class Merger {
 public:
  Merger(Merge& merge, double coupling, Slots& slots)
      : merge_(merge),
        size_(merge.block.size),
        values_(slots.values.data() + merge.block.start),
        first_(slots.first_entries.data() + merge.block.start),
        last_(slots.last_entries.data() + merge.block.start),
        ascending_(slots.ascending.data() + merge.block.start),
        rho_(std::abs(coupling)),
        work_(3, size_),
        support_(size_) {
    const double root = std::sqrt(rho_);
    for (Index s = 0; s < size_; ++s) {
      const bool in_first = s < merge.split;
      z(s) = in_first ? root * last_[s] : std::copysign(root, coupling) * first_[s];
      (in_first ? last_ : first_)[s] = 0;
      support_[s] = in_first ? Support::kFirstHalf : Support::kSecondHalf;
    }
    merge.mixed.reserve(size_);
    deflated_.reserve(size_);
  }

  void deflate(double epsilon) {
    Buffer<Index> sorted(size_);
    for (Index s = merge_.split; s < size_; ++s) ascending_[s] += merge_.split;
    std::merge(ascending_, ascending_ + merge_.split, ascending_ + merge_.split, ascending_ + size_,
               sorted.data(), by_value());
    const double norm =
        std::max({std::abs(values_[sorted[0]]), std::abs(values_[sorted[size_ - 1]]), rho_});
    const double tolerance = std::max(2 * epsilon * norm, kLeastTolerance);
    const double z_length = std::sqrt(2 * rho_);

    std::vector<Index>& mixed = merge_.mixed;
    for (Index i = 0; i < size_; ++i) {
      const Index slot = sorted[i];
      if (std::abs(z(slot)) * z_length <= tolerance) {
        deflated_.push_back(slot);
      } else if (!mixed.empty() && absorb(mixed.back(), slot, tolerance)) {
        deflated_.push_back(std::exchange(mixed.back(), slot));
      } else {
        mixed.push_back(slot);
      }
    }
  }

  void solve(const MergeNeeds& needs) {
    SecularProblem& secular = merge_.secular = SecularProblem(std::ssize(merge_.mixed));
    for (const Index slot : merge_.mixed) secular.add_pole(values_[slot], z(slot));
    secular.find_roots(needs.epsilon);
    if (needs.end_entries || needs.vectors) secular.correct_z();

    const Index count = secular.size();
    for (Index j = 0; j < count; ++j) {
      work_[1][j] = first_[merge_.mixed[j]];
      work_[2][j] = last_[merge_.mixed[j]];
    }
    make_room(count);
    for (Index i = 0; i < count; ++i) values_[i] = secular.root(i);
    if (needs.end_entries) {
      const Matrix<double> ends(2, count);
      secular.project(work_[1], work_[2], ends[0], ends[1]);
      std::copy_n(ends[0], count, first_);
      std::copy_n(ends[1], count, last_);
    }
    sort_slots(count);
    if (needs.vectors) group_by_support();
  }

 private:
  [[nodiscard]] double& z(Index slot) const { return work_[0][slot]; }

  struct ByValue {
    const double* values;
    bool operator()(Index a, Index b) const { return values[a] < values[b]; }
  };
  [[nodiscard]] ByValue by_value() const { return {values_}; }

  // If two values are close enough, rotates all of x's share of z into y.
  bool absorb(Index x, Index y, double tolerance) {
    const double square = z(x) * z(x) + z(y) * z(y);
    const double gap = values_[y] - values_[x];
    if (gap * std::abs(z(x) * z(y)) > tolerance * square) return false;
    const double length = std::copysign(std::sqrt(square), z(y));
    const double cosine = z(y) / length;
    const double sine = z(x) / length;
    z(y) = length;
    values_[x] += gap * sine * sine;
    values_[y] -= gap * sine * sine;
    for (double* entries : {first_, last_}) {
      const double old_x = std::exchange(entries[x], cosine * entries[x] - sine * entries[y]);
      entries[y] = sine * old_x + cosine * entries[y];
    }
    if (support_[x] != support_[y]) support_[y] = Support::kBoth;
    merge_.rotations.push_back({x, y, cosine, sine});
    return true;
  }

  // Moves deflated pairs out of the first `count` slots, into the mixed slots beyond those.
  void make_room(Index count) {
    auto vacant = merge_.mixed.begin();
    for (Index& slot : deflated_) {
      if (slot >= count) continue;
      vacant = std::find_if(vacant, merge_.mixed.end(), [&](Index s) { return s >= count; });
      const Index target = *vacant++;
      for (double* array : {values_, first_, last_}) array[target] = array[slot];
      merge_.moves.emplace_back(std::exchange(slot, target), target);
    }
  }

  void sort_slots(Index count) {
    std::ranges::sort(deflated_, by_value());
    Index root = 0;
    auto deflated = deflated_.begin();
    for (Index i = 0; i < size_; ++i) {
      const bool take_root =
          deflated == deflated_.end() || (root < count && values_[root] <= values_[*deflated]);
      ascending_[i] = take_root ? root++ : *deflated++;
    }
  }

  // Each half of the new vectors is then a product with one run of the poles.
  void group_by_support() {
    std::vector<Index>& mixed = merge_.mixed;
    const auto with = [&](Support support) {
      return std::count_if(mixed.begin(), mixed.end(),
                           [&](Index s) { return support_[s] == support; });
    };
    merge_.first_half_only = with(Support::kFirstHalf);
    merge_.second_half_only = with(Support::kSecondHalf);
    std::array<Index, 3> next{0, merge_.first_half_only,
                              std::ssize(mixed) - merge_.second_half_only};
    std::vector<Index> order(mixed.size());
    for (Index j = 0; j < std::ssize(mixed); ++j) {
      order[next[static_cast<int>(support_[mixed[j]])]++] = j;
    }
    merge_.secular.reorder_poles(order.data());
    for (Index& entry : order) entry = mixed[entry];
    mixed = std::move(order);
  }

  Merge& merge_;
  Index size_;
  double* values_;
  double* first_;
  double* last_;
  Index* ascending_;
  double rho_;
  Matrix<double> work_;  // z, then the end entries of the mixed vectors.
  Buffer<Support> support_;
  std::vector<Index> deflated_;
};

}  // namespace

void merge_halves(Merge& merge, double coupling, Slots& slots, const MergeNeeds& needs) {
  Merger merger(merge, coupling, slots);
  merger.deflate(needs.epsilon);
  merger.solve(needs);
}

}  // namespace semiaxis
