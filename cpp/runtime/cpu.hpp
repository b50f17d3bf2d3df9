#pragma once

namespace semiaxis {

// Whether both the processor and the operating system support the instructions of that module.
bool cpu_runs_avx2();
bool cpu_runs_avx512();

}  // namespace semiaxis
