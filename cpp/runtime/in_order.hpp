// Adding up the results of tasks in a fixed order, so that a sum is always rounded the same way.
//
// A thread whose result is early leaves it behind and starts another task, in a second slot. If it
// waited for its turn instead, every thread would run at the pace of the slowest.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/parallel.hpp"
#include "runtime/spin.hpp"

namespace semiaxis {

class InOrder {
 public:
  static constexpr int kSlotsPerSeat = 2;

  // Task t is term t / sums of sum t % sums.
  InOrder(Index sums, int threads)
      : sums_(sums), task_in_(Index{kSlotsPerSeat} * threads, kNone), is_busy_(task_in_.size()) {
    for (Index sum = 0; sum < sums; ++sum) next_.push_back(sum);
  }

  // A number for the memory that the seat's next task may fill. The second is seldom needed.
  int free_slot(int seat) {
    for (Backoff backoff;; backoff.pause()) {
      for (int slot = seat * kSlotsPerSeat; slot < (seat + 1) * kSlotsPerSeat; ++slot) {
        if (!is_busy_[slot].load(std::memory_order_acquire)) return slot;
      }
      if (backoff.is_patient()) check_interrupt();
    }
  }

  // `add(task, slot)` is called for each task of a sum in turn, by this thread or by another.
  template <class Add>
  void hand_in(Index task, int slot, const Add& add) {
    is_busy_[slot].store(true, std::memory_order_relaxed);
    Index& next = next_[task % sums_];
    std::unique_lock guard(lock_);
    task_in_[slot] = task;
    if (next != task) return;
    for (;; next += sums_) {
      const Index due = next;
      const auto waiting = std::ranges::find(task_in_, due);
      if (waiting == task_in_.end()) return;
      const auto its_slot = static_cast<int>(waiting - task_in_.begin());
      guard.unlock();
      add(due, its_slot);
      is_busy_[its_slot].store(false, std::memory_order_release);
      guard.lock();
    }
  }

 private:
  static constexpr Index kNone = -1;

  Index sums_;
  SpinLock lock_;
  std::vector<Index> next_;
  std::vector<Index> task_in_;  // The last that each slot was handed in with.
  std::vector<std::atomic<bool>> is_busy_;
};

// For terms too large to leave behind: tasks wait, and enter a section in a fixed order.
class Turnstile {
 public:
  void wait_for_turn(Index turn) const {
    for (Backoff backoff; current_.load(std::memory_order_acquire) != turn; backoff.pause()) {
      if (backoff.is_patient()) check_interrupt();
    }
  }

  void pass() { current_.fetch_add(1, std::memory_order_release); }

 private:
  std::atomic<Index> current_{0};
};

}  // namespace semiaxis
