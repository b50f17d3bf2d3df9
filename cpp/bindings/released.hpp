// Running the core without the GIL, while Ctrl-C still works.
#pragma once

#include <functional>

namespace semiaxis::bindings {

// Call once, on import.
void track_main_thread();

void run_released(int threads, const std::function<void()>& work);

// For `work` to call Python, from the thread that began it and outside any parallel loop.
void run_with_gil(const std::function<void()>& action);

}  // namespace semiaxis::bindings
