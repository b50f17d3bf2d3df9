#include "analysis/posteriors.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "kernels/pack.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

using V = Vec<double>;

struct Triangle {
  V* entries;
  Index size;  // Without its last row.

  V* operator[](Index row) const { return entries + row * (row + 1) / 2; }
};

SEMIAXIS_INLINE void lane_add(V factor, const V* x, V* y, Index size) {
  for (Index i = 0; i < size; ++i) y[i] = mul_add(factor, x[i], y[i]);
}

// Leaves Cholesky's factor with its diagonal inverted, and z in the last row.
void solve(Triangle a, double noise) {
  const double rounding = 4 * work_of(a.size) * std::numeric_limits<double>::epsilon();
  for (Index i = 0; i <= a.size; ++i) {
    V* row = a[i];
    for (Index j = 0; j < i; ++j) row[j] = (row[j] - dot_lanes(row, a[j], j)) * a[j][j];
    if (i == a.size) break;
    // Rounding must not make a singular matrix indefinite, or the factor would grow without limit.
    const V ridge = row[i] * V::all(rounding);
    const V pivot = max(row[i] - dot_lanes(row, row, i) + ridge, ridge);
    row[i] = V::all(1) / sqrt(pivot + V::all(noise));
  }
  V* z = a[a.size];
  for (Index i = a.size - 1; i >= 0; --i) {
    z[i] = z[i] * a[i][i];
    lane_add(V::zero() - z[i], a[i], z, i);
  }
}

void invert_factor(Triangle a) {
  for (Index i = 1; i < a.size; ++i) {
    V* row = a[i];
    for (Index j = 0; j < i; ++j) {
      const V factor = V::zero() - row[j] * row[i];
      row[j] = V::zero();
      lane_add(factor, a[j], row, j + 1);
    }
  }
}

// From the inverted factor and z.
void form_moments(Triangle a, double noise) {
  const V* z = a[a.size];
  for (Index i = 0; i < a.size; ++i) {
    V* row = a[i];
    for (Index j = 0; j < i; ++j) lane_add(row[j] * V::all(noise), row, a[j], j + 1);
    const V factor = row[i] * V::all(noise);
    for (Index j = 0; j <= i; ++j) row[j] = mul_add(factor, row[j], z[i] * z[j]);
  }
  a[a.size][a.size] = V::all(1);
}

}  // namespace

void posteriors(Rows<double> systems, Index size, double noise, double* log_determinants) {
  constexpr Index kWidth = kLanes<double>;
  const double work = work_of(systems.cols, size + tuning::kReadCost);
  const Index task_rows =
      round_up(static_cast<Index>(tuning::kStackTaskWork / work / 8) + 1, kWidth);
  const Index tasks = ceil_div(systems.rows, task_rows);
  const int threads = threads_for(tasks, work * work_of(systems.rows));
  std::vector<Buffer<V>> scratch(threads);
  parallel_for(tasks, threads, [&](Index task, int seat) {
    const Triangle a{scratch[seat].reserve(systems.cols), size};
    const Range span = piece(systems.rows, task_rows, task);
    for (Index offset = 0; offset < span.size; offset += kWidth) {
      const Range group = span.part(offset, kWidth);
      const Rows<double> lanes{reinterpret_cast<double*>(a.entries), systems.cols, group.size,
                               kWidth};
      if (group.size < kWidth) std::fill_n(a.entries, systems.cols, V::zero());
      copy_matrix(systems.slice(group).view().transposed(), lanes);
      solve(a, noise);
      if (log_determinants != nullptr) {
        V sum = V::zero();
        for (Index i = 0; i < size; ++i) sum = mul_add(V::all(-2), log(a[i][i]), sum);
        sum.store_first(log_determinants + group.start, group.size);
        invert_factor(a);
        form_moments(a, noise);
      }
      copy_matrix(lanes.view().transposed(), systems.slice(group));
    }
  });
}

}  // namespace semiaxis
