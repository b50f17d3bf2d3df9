// A parallel sum of matrices that is always rounded the same way.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/buffer.hpp"
#include "runtime/in_order.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {

// Into how many terms to cut a product with a dense matrix. Each must repay adding its result.
inline Index operator_tasks(Index rows, Index cols, Index least_rows) {
  const auto by_work = static_cast<Index>(work_of(rows, cols) / tuning::kOperatorTaskElements);
  const Index by_rows = rows / std::max(least_rows, tuning::kOperatorTaskRows);
  return shareable(std::min({by_work, std::max<Index>(by_rows, 2), tuning::kGramTasks}));
}

// It keeps its scratch matrices from one sum to the next.
class OrderedSum {
 public:
  // Calls `add_term(task, seat, term)` with a `term` of zeros, and leaves their sum in `total`.
  template <class AddTerm>
  void run(Index tasks, int threads, Rows<double> total, const AddTerm& add_term) {
    terms_.resize(Index{InOrder::kSlotsPerSeat} * threads);
    const auto term_of = [&](Index task, int slot) {
      Rows<double> term = total;
      if (task > 0) term.data = terms_[slot].reserve(total.rows * total.stride);
      return term;
    };
    InOrder order(1, threads);
    parallel_for(tasks, threads, [&](Index task, int seat) {
      const int slot = order.free_slot(seat);
      fill(flattened(term_of(task, slot)), 0.0);
      add_term(task, seat, term_of(task, slot));
      order.hand_in(task, slot, [&](Index due, int its_slot) {
        const Rows<double> from = flattened(term_of(due, its_slot));
        const Rows<double> to = flattened(total);
        for (Index i = 0; due > 0 && i < to.rows; ++i) add_multiple(1.0, from[i], to[i], to.cols);
      });
    });
  }

 private:
  std::vector<Buffer<double>> terms_;
};

}  // namespace semiaxis
