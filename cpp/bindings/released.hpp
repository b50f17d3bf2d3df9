// Running the core without the GIL, while Ctrl-C still works.
#pragma once

#include <functional>

namespace semiaxis::bindings {

// Call once, on import.
void track_main_thread();

void run_released(int threads, const std::function<void()>& work);

}  // namespace semiaxis::bindings
