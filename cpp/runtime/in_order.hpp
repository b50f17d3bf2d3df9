// Adding up the results of tasks in a fixed order, so that a sum is always rounded the same way.
//
// A thread whose result is early leaves it behind and starts another task, in a second slot. If it
// waited for its turn instead, every thread would run at the pace of the slowest.
#pragma once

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
  InOrder(Index tasks, Index sums, int threads)
      : sums_(sums), slot_of_(tasks + sums, kNone), is_busy_(Index{kSlotsPerSeat} * threads) {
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
    slot_of_[task] = slot;
    if (next != task) return;
    for (; slot_of_[next] != kNone; next += sums_) {
      const Index due = next;
      const int its_slot = slot_of_[due];
      guard.unlock();
      add(due, its_slot);
      is_busy_[its_slot].store(false, std::memory_order_release);
      guard.lock();
    }
  }

 private:
  static constexpr int kNone = -1;

  Index sums_;
  SpinLock lock_;
  std::vector<Index> next_;
  std::vector<int> slot_of_;
  std::vector<std::atomic<bool>> is_busy_;
};

}  // namespace semiaxis
