#pragma once

#include <atomic>
#include <thread>

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace semiaxis {

// Waiting for something that should take microseconds. It soon starts to yield, because with
// more threads than cores the thread that is waited for may need this core.
class Backoff {
 public:
  void pause() {
    if (is_patient()) {
      std::this_thread::yield();
      return;
    }
    ++spins_;
#if defined(__x86_64__) || defined(_M_X64)
    _mm_pause();
#endif
  }

  [[nodiscard]] bool is_patient() const { return spins_ >= kSpinsBeforeYielding; }

 private:
  static constexpr int kSpinsBeforeYielding = 500;
  int spins_ = 0;
};

// For sections of a few instructions, where a mutex's sleep would cost more than the work.
class SpinLock {
 public:
  void lock() {
    Backoff backoff;
    while (held_.exchange(true, std::memory_order_acquire)) {
      while (held_.load(std::memory_order_relaxed)) backoff.pause();
    }
  }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace semiaxis
