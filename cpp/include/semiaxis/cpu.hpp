// Which builds of the core this machine can run. Link semiaxis::cpu, which runs on any processor.
#pragma once

namespace semiaxis {

// Whether both the processor and the operating system support the instructions of that build.
bool cpu_runs_avx2();
bool cpu_runs_avx512();

}  // namespace semiaxis
