// A parallel sum of matrices that is always rounded the same way.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/buffer.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {

// Into how many terms to cut a product with a dense matrix. Each must repay adding its result.
inline Index operator_tasks(Index rows, Index cols, Index least_rows) {
  const auto by_work = static_cast<Index>(work_of(rows, cols) / tuning::kOperatorTaskElements);
  const Index by_rows = rows / std::max(least_rows, tuning::kOperatorTaskRows);
  return shareable(std::min({by_work, std::max<Index>(by_rows, 2), tuning::kGramTasks}));
}

// It keeps one scratch matrix for each thread from one sum to the next.
class OrderedSum {
 public:
  // Calls `add_term(task, seat, term)` with a `term` of zeros, and leaves their sum in `total`.
  template <class AddTerm>
  void run(Index tasks, int threads, Rows<double> total, const AddTerm& add_term) {
    terms_.resize(threads);
    Turnstile turnstile;
    parallel_for(tasks, threads, [&](Index task, int seat) {
      Rows<double> term = total;
      if (task > 0) term.data = terms_[seat].reserve(total.rows * total.stride);
      fill(flattened(term), 0.0);
      add_term(task, seat, term);
      turnstile.wait_for_turn(task);
      const Rows<double> from = flattened(term);
      const Rows<double> to = flattened(total);
      for (Index i = 0; task > 0 && i < to.rows; ++i) add_multiple(1.0, from[i], to[i], to.cols);
      turnstile.pass();
    });
  }

 private:
  std::vector<Buffer<double>> terms_;
};

}  // namespace semiaxis
