// Parallel loops and cancellation.
//
// Callers cut work into tasks by its shape alone. The thread count decides only who runs a task,
// which is why it never changes a result.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "runtime/index.hpp"

namespace semiaxis {

// Sets, while it lives, how the calling thread's work runs. Without one, work is serial.
class ExecutionScope {
 public:
  using Poll = void (*)();

  // `poll` may be null. It is called on this thread about every 50 ms, and throws to stop the work.
  ExecutionScope(int threads, Poll poll);
  ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

 private:
  friend void check_interrupt();
  friend int threads_for(Index tasks, double work);
  friend class Loop;

  ExecutionScope* outer_;
  int threads_;
  Poll poll_;
  std::chrono::steady_clock::time_point next_poll_;
  const std::atomic<bool>* loop_failed_ = nullptr;
};

// Throws if the work should stop. Long serial loops call it.
void check_interrupt();

// How many threads `tasks` tasks deserve, given their total cost in multiply-adds.
int threads_for(Index tasks, double work);

// A count of a few equal tasks, made even so that two threads finish together.
constexpr Index shareable(Index tasks) {
  return tasks > 2 ? round_down(tasks, 2) : std::max<Index>(tasks, 1);
}

using TaskFunction = void (*)(const void* body, Index task, int seat);
void run_tasks(Index tasks, int threads, TaskFunction function, const void* body);

// Calls `body(task, seat)` for each task. Tasks start in order. A seat is below `threads` and is
// held by one thread, so it can index scratch memory. Loops inside a parallel loop are serial.
template <class Body>
void parallel_for(Index tasks, int threads, const Body& body) {
  if (tasks == 1) {
    body(Index{0}, 0);
    return;
  }
  const TaskFunction call = [](const void* erased, Index task, int seat) {
    (*static_cast<const Body*>(erased))(task, seat);
  };
  run_tasks(tasks, threads, call, &body);
}

// For a short loop that is repeated over the same data. Calls `body(range)` on equal shares of the
// tasks, and gives each share to the same thread every time if it can, so the data stays in its
// cache.
template <class Body>
void parallel_shares(Index tasks, int threads, const Body& body) {
  const Index shares = std::min<Index>(threads, 64);
  std::atomic<std::uint64_t> taken{0};
  parallel_for(shares, static_cast<int>(shares), [&](Index /*task*/, int seat) {
    for (Index share = seat;; share = (share + 1) % shares) {
      const std::uint64_t bit = std::uint64_t{1} << static_cast<unsigned>(share);
      if ((taken.fetch_or(bit) & bit) != 0) continue;
      const Index first = share * tasks / shares;
      body(Range{first, (share + 1) * tasks / shares - first});
      return;
    }
  });
}

}  // namespace semiaxis
