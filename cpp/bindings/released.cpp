#include "bindings/released.hpp"

#include <pybind11/pybind11.h>

#include <atomic>
#include <exception>

#include "runtime/floating_point.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis::bindings {
namespace {

namespace py = pybind11;

// Only this thread runs signal handlers, so only it has a reason to take the GIL back early.
std::atomic<unsigned long> main_thread{0};

// Kept, because PyGILState_Ensure would make a new one, and crash, once Python has shut down.
thread_local PyThreadState* released_state = nullptr;

void raise_pending_signal() {
  run_with_gil([] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
}

}  // namespace

void track_main_thread() {
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  const py::module_ os = py::module_::import("os");
  if (py::hasattr(os, "register_at_fork")) {
    os.attr("register_at_fork")(py::arg("after_in_child") = py::cpp_function(
                                    [] { main_thread = PyThread_get_thread_ident(); }));
  }
}

void run_with_gil(const std::function<void()>& action) {
  std::exception_ptr failure;
  PyEval_RestoreThread(released_state);
  try {
    action();
  } catch (...) {
    failure = std::current_exception();
  }
  released_state = PyEval_SaveThread();
  if (failure) std::rethrow_exception(failure);
}

void run_released(int threads, const std::function<void()>& work) {
  const bool is_main = PyThread_get_thread_ident() == main_thread;
  std::exception_ptr failure;
  PyThreadState* state = PyEval_SaveThread();
  released_state = state;
  try {
    const DefaultFloatingPoint mode;
    const ExecutionScope scope(threads, is_main ? raise_pending_signal : nullptr);
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  PyEval_RestoreThread(state);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace semiaxis::bindings
