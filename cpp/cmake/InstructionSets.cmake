# Sets `instruction_sets`, the narrowest first, and `flags_for_<set>` for each.

include(CheckCXXSourceCompiles)

# Asks the compiler, which knows the target even in a cross build.
check_cxx_source_compiles("#if !defined(__x86_64__) && !defined(_M_X64)\n#error\n#endif\nint main() {}"
                          SEMIAXIS_X86_64)
check_cxx_source_compiles("#if !defined(__aarch64__) && !defined(_M_ARM64)\n#error\n#endif\nint main() {}"
                          SEMIAXIS_ARM64)

if(MSVC)
  set(flags_for_avx2 /arch:AVX2)
  set(flags_for_avx512 /arch:AVX512)
else()
  set(flags_for_avx2 -mavx2 -mfma)
  set(flags_for_avx512 ${flags_for_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                       -mprefer-vector-width=512)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes its own AVX-512 intrinsics for uninitialized reads (GCC bug 105593), and a pragma does
  # not survive precompiling. The other sets keep these warnings, on the same sources.
  list(APPEND flags_for_avx512 -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

set(all_sets baseline)
if(SEMIAXIS_ARM64)
  set(all_sets neon)
elseif(SEMIAXIS_X86_64)
  list(APPEND all_sets avx2 avx512)
endif()

set(host_level 0)
if(SEMIAXIS_X86_64 AND "host" IN_LIST SEMIAXIS_INSTRUCTION_SETS)
  unset(host_level)
  file(WRITE "${PROJECT_BINARY_DIR}/probe.cpp" "#include \"${PROJECT_SOURCE_DIR}/cpp/runtime/cpu.cpp\"
       int main() { return int{semiaxis::cpu_runs_avx2()} + int{semiaxis::cpu_runs_avx512()}; }")
  try_run(host_level probe_compiled "${PROJECT_BINARY_DIR}/probe" "${PROJECT_BINARY_DIR}/probe.cpp"
          CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/cpp/include")
endif()
list(GET all_sets ${host_level} host_set)

list(TRANSFORM SEMIAXIS_INSTRUCTION_SETS REPLACE "^all$" "${all_sets}" OUTPUT_VARIABLE wanted_sets)
list(TRANSFORM wanted_sets REPLACE "^host$" ${host_set})
foreach(set IN ITEMS baseline neon avx2 avx512)
  if(set IN_LIST wanted_sets)
    list(APPEND instruction_sets ${set})
    list(REMOVE_ITEM wanted_sets ${set})
  endif()
endforeach()
if(wanted_sets OR NOT instruction_sets)
  message(FATAL_ERROR "Unknown instruction sets: '${wanted_sets}'")
endif()
