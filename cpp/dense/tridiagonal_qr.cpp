#include "dense/tridiagonal_qr.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "dense/qr_iteration.hpp"
#include "kernels/tuning.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

template <class T>
struct Rotation {
  Index row;
  T cosine;
  T sine;
};

// Within a sweep each rotation shares a row with the one before, so that row stays in registers.
template <class T, Index kVectors>
SEMIAXIS_FLATTEN void rotate_panel(const std::vector<Rotation<T>>& rotations, T* panel,
                                   Index stride) {
  std::array<Vec<T>, kVectors> held;
  Index held_row = rotations.front().row + 1;
  const auto at = [&](Index row, Index v) { return panel + row * stride + v * kLanes<T>; };
  unrolled<kVectors>([&](auto v) { held[v] = Vec<T>::load(at(held_row, v)); });
  for (const Rotation<T>& rotation : rotations) {
    const Index row = rotation.row;
    if (held_row != row + 1) {
      unrolled<kVectors>([&](auto v) {
        held[v].store(at(held_row, v));
        held[v] = Vec<T>::load(at(row + 1, v));
      });
    }
    const Vec<T> cosine = Vec<T>::all(rotation.cosine);
    const Vec<T> sine = Vec<T>::all(rotation.sine);
    unrolled<kVectors>([&](auto v) {
      const Vec<T> above = Vec<T>::load(at(row, v));
      mul_add(sine, above, cosine * held[v]).store(at(row + 1, v));
      held[v] = cosine * above - sine * held[v];
    });
    held_row = row;
  }
  unrolled<kVectors>([&](auto v) { held[v].store(at(held_row, v)); });
}

// Applies many sweeps to one panel of columns after another, while the panel is in the cache.
template <class T>
void apply(const std::vector<Rotation<T>>& rotations, Rows<T> vectors) {
  if (rotations.empty()) return;
  constexpr Index kPanelVectors = tuning::kRotatedVectors;
  const Index strips = ceil_div(vectors.cols, kLanes<T>);
  const Index tasks = ceil_div(strips, kPanelVectors);
  const int threads = threads_for(tasks, work_of(rotations.size(), vectors.cols, 4));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range panel = piece(strips, kPanelVectors, task);
    if (panel.size == kPanelVectors) {
      rotate_panel<T, kPanelVectors>(rotations, vectors.data + panel.start * kLanes<T>,
                                     vectors.stride);
      return;
    }
    for (Index strip = panel.start; strip < panel.end(); ++strip) {
      rotate_panel<T, 1>(rotations, vectors.data + strip * kLanes<T>, vectors.stride);
    }
  });
}

}  // namespace

template <class T>
std::vector<double> tridiagonal_qr(const Tridiagonal& matrix, Range wanted,
                                   Eigenvectors<T>* vectors) {
  using V = Vec<double>;
  const Index n = matrix.size();
  Buffer<V> diagonal(n);
  Buffer<V> beside(n);
  Buffer<V> scratch(n);
  for (Index i = 0; i < n; ++i) {
    diagonal[i] = V::all(matrix.diagonal[i]);
    beside[i] = V::all(matrix.beside[i]);
  }
  if (vectors != nullptr) {
    vectors->rows = Matrix<T>::zeros(n, n);
    for (Index i = 0; i < n; ++i) vectors->rows[i][i] = 1;
  }

  std::vector<Rotation<T>> rotations;
  const auto flush = [&] {
    check_interrupt();
    if (vectors != nullptr) apply<T>(rotations, vectors->rows);
    rotations.clear();
  };
  QrIteration<Vec<double>>(diagonal.data(), beside.data(), scratch.data(), n)
      .run([&](Index row, V cosine, V sine) {
        rotations.push_back({row, static_cast<T>(cosine.first()), static_cast<T>(sine.first())});
        if (std::ssize(rotations) >= tuning::kRotationsPerRow * n) flush();
      });
  flush();

  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::sort(order,
                    [&](Index a, Index b) { return diagonal[a].first() < diagonal[b].first(); });
  std::vector<double> values(wanted.size);
  for (Index j = 0; j < wanted.size; ++j) values[j] = diagonal[order[wanted.start + j]].first();
  if (vectors != nullptr) {
    vectors->order.assign(order.begin() + wanted.start, order.begin() + wanted.end());
  }
  return values;
}

template std::vector<double> tridiagonal_qr(const Tridiagonal&, Range, Eigenvectors<float>*);
template std::vector<double> tridiagonal_qr(const Tridiagonal&, Range, Eigenvectors<double>*);

}  // namespace semiaxis
