#include "dense/tridiagonalize.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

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

// Every task gets the same area of the triangle.
Range rows_of_task(Index size, Index task, Index tasks) {
  const auto boundary = [&](Index number) {
    const double share = std::sqrt(static_cast<double>(number) / static_cast<double>(tasks));
    return round_up(static_cast<Index>(share * static_cast<double>(size)),
                    tuning::kSymmetricTileRows);
  };
  return {boundary(task), boundary(task + 1) - boundary(task)};
}

template <class T>
class Reduction {
 public:
  Reduction(Rows<T> lower, Index n)
      : lower_(lower),
        updates_(Matrix<T>::zeros(2 * (tuning::kDelayedUpdates + 1), lower.cols)),
        partial_products_(task_count(n), lower.cols) {}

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
    const Householder<T> reflector(Vec<T>::all(pivot), Vec<T>::all(dot(v, v, padded)));
    result.beside[size - 1] = reflector.image.first();
    rescale(v, reflector.scale.first(), padded);
    v[size - 1] = 1;

    const bool applied = multiply(size, padded, v, w);
    const T tau = reflector.tau.first();
    rescale(w, tau, padded);
    add_multiple(-tau / 2 * dot(w, v, padded), v, w, padded);
    std::copy_n(v, padded, lower_[size]);
    if (applied) {
      std::copy_n(v, padded, updates_[0]);
      std::copy_n(w, padded, updates_[1]);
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
    const SymmetricPass<T> pass{lower_, updates_.slice({0, apply ? 2 * waiting_ : 0}), x};
    // Turning round at each step starts with the rows that the last step left in the cache.
    const bool backwards = size % 2 == 0;
    const Index tasks = task_count(size);
    std::fill_n(y, padded, T{0});
    if (tasks == 1) {
      update_and_multiply(pass, {0, round_up(size, tuning::kSymmetricTileRows)}, backwards, y);
    } else {
      const int threads = threads_for(tasks, work_of(size, size, tuning::kReadCost));
      parallel_shares(tasks, threads, [&](Range share) {
        for (Index i = 0; i < share.size; ++i) {
          const Index task = backwards ? share.end() - 1 - i : share.start + i;
          const Range rows = rows_of_task(size, task, tasks);
          std::fill_n(partial_products_[task], round_up(rows.end(), kLanes<T>), T{0});
          update_and_multiply(pass, rows, backwards, partial_products_[task]);
        }
      });
      for (Index task = 0; task < tasks; ++task) {
        add_multiple(T{1}, partial_products_[task], y, rows_of_task(size, task, tasks).end());
      }
    }
    std::fill(y + size, y + padded, T{0});
    for (Index pair = 0; !apply && pair < waiting_; ++pair) {
      const T* v = updates_[2 * pair];
      const T* w = updates_[2 * pair + 1];
      add_multiple(-dot(w, x, padded), v, y, padded);
      add_multiple(-dot(v, x, padded), w, y, padded);
    }
    return apply;
  }

  Rows<T> lower_;
  Matrix<T> updates_;  // The waiting pairs (v, w), then the one being made.
  Index waiting_ = 0;
  Matrix<T> partial_products_;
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
