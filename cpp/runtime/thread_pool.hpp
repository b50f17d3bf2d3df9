// Worker threads that join jobs offered by any number of callers.
//
// A caller always works on its own job, so a job finishes even if no worker ever comes.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/spin.hpp"

namespace semiaxis {

struct PoolJob {
  void (*work)(PoolJob&, int seat) = nullptr;  // Must not throw.
  int seats = 1;                               // Seat 0 is the caller's.
  int seats_taken = 1;
  std::atomic<int> workers_inside{0};
};

class ThreadPool {
 public:
  // The pool of this process. It starts no thread until a job needs one.
  static ThreadPool& instance();

  void offer(PoolJob& job);

  // No worker joins after this. The job must live until `workers_inside` is zero.
  void withdraw(PoolJob& job);

 private:
  void hire(int count);
  [[noreturn]] void serve();
  bool join_one_job();
  void wait_for_offer(std::uint64_t seen);

  SpinLock jobs_lock_;
  std::vector<PoolJob*> jobs_;
  std::atomic<std::uint64_t> offers_{0};

  std::mutex sleep_lock_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_{0};
  std::atomic<int> workers_{0};
};

}  // namespace semiaxis
