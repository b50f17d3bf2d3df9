#include "runtime/thread_pool.hpp"

#include <cfenv>
#include <chrono>
#include <memory>
#include <system_error>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace semiaxis {
namespace {

// Long enough to bridge the steps of one solver, short enough not to slow whatever runs next.
constexpr std::chrono::microseconds kSpinBeforeSleeping{200};

// Never freed: detached workers may outlive static destructors.
std::atomic<ThreadPool*> current_pool{nullptr};

#ifndef _WIN32
// A forked child has none of the workers, and may have copied a held lock. It starts afresh.
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { current_pool.store(nullptr); });
#endif

}  // namespace

ThreadPool& ThreadPool::instance() {
  ThreadPool* pool = current_pool.load();
  if (pool == nullptr) {
    auto fresh = std::make_unique<ThreadPool>();
    if (current_pool.compare_exchange_strong(pool, fresh.get())) pool = fresh.release();
  }
  return *pool;
}

void ThreadPool::offer(PoolJob& job) {
  const int helpers = job.seats - 1;
  if (workers_.load(std::memory_order_relaxed) < helpers) hire(helpers);
  {
    const std::scoped_lock guard(jobs_lock_);
    jobs_.push_back(&job);
  }
  offers_.fetch_add(1);
  if (sleepers_.load() > 0) {
    const std::scoped_lock guard(sleep_lock_);
    for (int i = 0; i < helpers; ++i) wake_.notify_one();
  }
}

void ThreadPool::withdraw(PoolJob& job) {
  const std::scoped_lock guard(jobs_lock_);
  std::erase(jobs_, &job);
}

void ThreadPool::hire(int count) {
  const std::scoped_lock guard(sleep_lock_);
  for (; workers_.load() < count; workers_.fetch_add(1)) {
    try {
      std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // At the process's thread limit, fewer threads do the same work.
    }
  }
}

void ThreadPool::serve() {
  std::fesetenv(FE_DFL_ENV);
  for (;;) {
    const std::uint64_t seen = offers_.load();
    if (!join_one_job()) wait_for_offer(seen);
  }
}

bool ThreadPool::join_one_job() {
  std::unique_lock guard(jobs_lock_);
  for (PoolJob* job : jobs_) {
    if (job->seats_taken < job->seats) {
      const int seat = job->seats_taken++;
      job->workers_inside.fetch_add(1, std::memory_order_relaxed);
      guard.unlock();
      job->work(*job, seat);
      job->workers_inside.fetch_sub(1, std::memory_order_release);
      return true;
    }
  }
  return false;
}

void ThreadPool::wait_for_offer(std::uint64_t seen) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinBeforeSleeping;
  Backoff backoff;
  while (offers_.load() == seen) {
    backoff.pause();
    if (backoff.is_patient() && std::chrono::steady_clock::now() > deadline) {
      std::unique_lock guard(sleep_lock_);
      sleepers_.fetch_add(1);
      wake_.wait(guard, [&] { return offers_.load() != seen; });
      sleepers_.fetch_sub(1);
    }
  }
}

}  // namespace semiaxis
