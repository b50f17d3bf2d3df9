#include "dense/tridiagonalize.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "dense/householder.hpp"
#include "kernels/symmetric_product.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// A power of two, so that the tasks divide evenly among the usual thread counts.
Index task_count(Index size) {
  const Index wanted =
      std::clamp<Index>(size / tuning::kSymmetricRowsPerTask, 1, tuning::kSymmetricMostTasks);
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(wanted)));
}

// Every task gets the same area of the triangle. The first, which the calling thread takes, has the
// last rows: the next row to be eliminated is then in that thread's cache.
Range rows_of_task(Index size, Index task, Index tasks) {
  const auto end_of = [&](Index number) {
    const double share =
        std::sqrt(static_cast<double>(tasks - number) / static_cast<double>(tasks));
    return round_up(static_cast<Index>(share * static_cast<double>(size)),
                    tuning::kSymmetricTileRows);
  };
  return {end_of(task + 1), end_of(task) - end_of(task + 1)};
}

// The tasks' shares of a product, added pairwise in a fixed tree. Each thread adds up the branches
// that are all its own, so few vectors cross between caches.
template <class T>
class ThreadedProduct {
 public:
  explicit ThreadedProduct(Index largest) : parts_(task_count(largest) - 1, largest) {}

  // Adds to `y`.
  void run(const SymmetricPass<T>& pass, Index size, T* y) {
    // Turning round at each step starts with the rows that the last step left in the cache.
    const bool backwards = size % 2 == 0;
    const Index tasks = task_count(size);
    if (tasks == 1) {
      update_and_multiply(pass, {0, round_up(size, tuning::kSymmetricTileRows)}, backwards, y);
      return;
    }
    const auto part = [&](Index task) { return task == 0 ? y : parts_[task - 1]; };
    std::array<bool, tuning::kSymmetricMostTasks> added{};
    const auto add_branches = [&](Range range) {
      for (Index step = 1; step < range.size; step *= 2) {
        for (Index to = round_up(range.start, 2 * step); to + 2 * step <= range.end();
             to += 2 * step) {
          if (std::exchange(added[to + step], true)) continue;
          add_multiple(T{1}, part(to + step), part(to), rows_of_task(size, to + step, tasks).end());
        }
      }
    };
    parallel_shares(tasks, threads_for(tasks, work_of(size, size, tuning::kReadCost)),
                    [&](Range share) {
                      for (Index i = 0; i < share.size; ++i) {
                        const Index task = backwards ? share.start + i : share.end() - 1 - i;
                        const Range rows = rows_of_task(size, task, tasks);
                        if (task > 0) {
                          std::fill_n(part(task), round_up(rows.end(), kLanes<T>), T{0});
                        }
                        update_and_multiply(pass, rows, backwards, part(task));
                      }
                      add_branches(share);
                    });
    add_branches({0, tasks});
  }

 private:
  Matrix<T> parts_;
};

template <class T>
class Reduction {
 public:
  Reduction(Rows<T> lower, Index n)
      : lower_(lower), storage_(Matrix<T>::zeros(kVectors, lower.cols)), product_(n) {
    for (Index i = 0; i < kVectors; ++i) updates_[i] = storage_[i];
  }

  // Eliminates row `size`, which leaves a block of that many rows. Returns the reflector's tau.
  T eliminate(Index size, Tridiagonal& result) {
    const Index padded = round_up(size + 1, kLanes<T>);
    T* v = updates_[2 * waiting_];
    T* w = updates_[2 * waiting_ + 1];
    read_current_row(size, padded, v);
    result.diagonal[size] = v[size];
    if (size == 0) return 0;

    const T pivot = v[size - 1];
    std::fill(v + size - 1, v + padded, T{0});
    const Householder<Vec<T>> reflector(Vec<T>::all(pivot), Vec<T>::all(dot(v, v, padded)));
    result.beside[size - 1] = reflector.image.first();
    rescale(v, reflector.scale.first(), padded);
    v[size - 1] = 1;

    const bool applied = multiply(size, padded, v, w);
    const T tau = reflector.tau.first();
    rescale(w, tau, padded);
    add_multiple(-tau / 2 * dot(w, v, padded), v, w, padded);
    std::copy_n(v, padded, lower_[size]);
    if (applied) {
      std::swap(updates_[0], updates_[2 * waiting_]);
      std::swap(updates_[1], updates_[2 * waiting_ + 1]);
      waiting_ = 0;
    }
    ++waiting_;
    return tau;
  }

 private:
  // The row with the waiting updates applied. They then leave it, so that no pass touches it again.
  void read_current_row(Index row, Index padded, T* target) {
    std::copy_n(lower_[row], padded, target);
    for (Index pair = 0; pair < waiting_; ++pair) {
      T* v = updates_[2 * pair];
      T* w = updates_[2 * pair + 1];
      add_multiple(-v[row], w, target, padded);
      add_multiple(-w[row], v, target, padded);
      v[row] = w[row] = 0;
    }
  }

  // y = (the block with all updates) x. Returns whether the waiting updates were applied to it.
  bool multiply(Index size, Index padded, const T* x, T* y) {
    const bool in_cache = work_of(size, size, sizeof(T)) / 2 <= tuning::kLargestRewrittenTriangle;
    const bool apply = waiting_ == tuning::kDelayedUpdates || (waiting_ == 1 && in_cache);
    std::fill_n(y, padded, T{0});
    product_.run({lower_, updates_.data(), apply ? waiting_ : 0, x}, size, y);
    std::fill(y + size, y + padded, T{0});
    for (Index pair = 0; !apply && pair < waiting_; ++pair) {
      const T* v = updates_[2 * pair];
      const T* w = updates_[2 * pair + 1];
      add_multiple(-dot(w, x, padded), v, y, padded);
      add_multiple(-dot(v, x, padded), w, y, padded);
    }
    return apply;
  }

  static constexpr Index kVectors = 2 * (tuning::kDelayedUpdates + 1);

  Rows<T> lower_;
  Matrix<T> storage_;
  std::array<T*, kVectors> updates_{};  // The waiting pairs (v, w), then the one being made.
  Index waiting_ = 0;
  ThreadedProduct<T> product_;
};

}  // namespace

template <class T>
Tridiagonal tridiagonalize(Rows<T> lower, Index n, T* taus) {
  Tridiagonal result{std::vector<double>(n), std::vector<double>(n)};
  Reduction<T> reduction(lower, n);
  for (Index row = n - 1; row >= 0; --row) {
    if (row > tuning::kSymmetricRowsPerTask) check_interrupt();
    taus[row] = reduction.eliminate(row, result);
  }
  return result;
}

template Tridiagonal tridiagonalize(Rows<float>, Index, float*);
template Tridiagonal tridiagonalize(Rows<double>, Index, double*);

}  // namespace semiaxis
