#include "runtime/parallel.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>

#include "runtime/spin.hpp"
#include "runtime/thread_pool.hpp"

namespace semiaxis {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

// Multiply-adds that repay one more thread: some ten microseconds of work.
constexpr double kWorkPerThread = 4e5;

thread_local ExecutionScope* current_scope = nullptr;

// Unwinds a task after another one has failed. It never leaves the loop.
struct Abandoned : std::exception {};

}  // namespace

class Loop : PoolJob {
 public:
  Loop(Index tasks, TaskFunction function, const void* body)
      : tasks_(tasks), function_(function), body_(body) {}

  void run(int threads) {
    seats = threads;
    work = [](PoolJob& job, int seat) { static_cast<Loop&>(job).take_tasks(seat, nullptr); };
    ThreadPool& pool = ThreadPool::instance();
    pool.offer(*this);
    take_tasks(0, current_scope);
    // In a child forked by a signal handler, the pool is another and these workers do not exist.
    const auto is_same_process = [&] { return &ThreadPool::instance() == &pool; };
    if (is_same_process()) pool.withdraw(*this);
    for (Backoff backoff; workers_inside.load(std::memory_order_acquire) != 0 && is_same_process();
         backoff.pause()) {
      if (backoff.is_patient() && !failed_.load()) record_failure_of(check_interrupt);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class Action>
  void record_failure_of(const Action& action) noexcept {
    try {
      action();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void take_tasks(int seat, ExecutionScope* caller) noexcept {
    ExecutionScope serial(1, caller != nullptr ? caller->poll_ : nullptr);
    if (caller != nullptr) serial.next_poll_ = caller->next_poll_;
    serial.loop_failed_ = &failed_;
    record_failure_of([&] {
      for (Index task = next_.fetch_add(1); task < tasks_; task = next_.fetch_add(1)) {
        check_interrupt();
        function_(body_, task, seat);
      }
    });
    if (caller != nullptr) caller->next_poll_ = serial.next_poll_;
  }

  Index tasks_;
  TaskFunction function_;
  const void* body_;
  std::atomic<Index> next_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

ExecutionScope::ExecutionScope(int threads, Poll poll)
    : outer_(current_scope), threads_(threads), poll_(poll) {
  current_scope = this;
}

ExecutionScope::~ExecutionScope() { current_scope = outer_; }

void check_interrupt() {
  ExecutionScope* scope = current_scope;
  if (scope == nullptr) return;
  if (scope->loop_failed_ != nullptr && scope->loop_failed_->load()) throw Abandoned();
  if (scope->poll_ == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < scope->next_poll_) return;
  // The first check only starts the clock, so that a short call never polls.
  const bool started = scope->next_poll_ != std::chrono::steady_clock::time_point{};
  scope->next_poll_ = now + kPollInterval;
  if (!started) return;
  const ThreadPool* pool = &ThreadPool::instance();
  scope->poll_();
  if (&ThreadPool::instance() != pool) {
    throw std::runtime_error("the process forked in the middle of this call");
  }
}

int threads_for(Index tasks, double work) {
  const int allowed = current_scope != nullptr ? current_scope->threads_ : 1;
  const double useful = std::min(static_cast<double>(tasks), work / kWorkPerThread);
  return static_cast<int>(std::clamp(useful, 1.0, std::max(1.0, static_cast<double>(allowed))));
}

void run_tasks(Index tasks, int threads, TaskFunction function, const void* body) {
  if (threads > 1) {
    Loop(tasks, function, body).run(threads);
    return;
  }
  for (Index task = 0; task < tasks; ++task) {
    check_interrupt();
    function(body, task, 0);
  }
}

}  // namespace semiaxis
