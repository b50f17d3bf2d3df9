#include "dense/eigh.hpp"

#include <algorithm>
#include <atomic>

#include "kernels/tuning.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// A vector of matrices costs the same however few lanes are filled.
template <class T>
bool suits_lanes(const EighProblem<T>& problem) {
  if (problem.method == EighMethod::kDivide) return false;
  const Index filled = std::min(problem.count, kLanes<T>);
  return problem.size() <= std::min(tuning::kLaneSolverBase + tuning::kLaneSolverPerMatrix * filled,
                                    tuning::kLaneSolverLargest);
}

}  // namespace

template <class T>
bool eigh(const EighProblem<T>& problem) {
  const Index n = problem.size();
  const bool in_lanes = suits_lanes(problem);
  // Multiply-adds in the same time: the work on vectors, and the waiting on scalar steps.
  const double work =
      work_of(n, n, 4 * n + (in_lanes ? tuning::kLaneStepCost : tuning::kScalarStepCost));
  const Index per_task =
      in_lanes ? round_up(1 + static_cast<Index>(tuning::kStackTaskWork / work), 2 * kLanes<T>) : 1;
  const Index tasks = ceil_div(problem.count, per_task);
  const int threads = threads_for(tasks * (in_lanes ? 1 : n / tuning::kSymmetricRowsPerTask + 1),
                                  work * static_cast<double>(problem.count));

  // Too few matrices to go round are solved in turn, each on all the threads.
  const bool in_turn = !in_lanes && tasks < threads;
  std::atomic<bool> finite{true};
  parallel_for(tasks, in_turn ? 1 : threads, [&](Index task, int /*seat*/) {
    if (!finite) return;
    const bool solved = in_lanes ? eigh_in_lanes(problem, piece(problem.count, per_task, task))
                                 : eigh_single(problem, task);
    if (!solved) finite = false;
  });
  return finite;
}

template bool eigh(const EighProblem<float>&);
template bool eigh(const EighProblem<double>&);

}  // namespace semiaxis
