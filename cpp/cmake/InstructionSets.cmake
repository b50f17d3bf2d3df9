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

if(NOT SEMIAXIS_INSTRUCTION_SETS MATCHES "^(all|host)$")
  foreach(set IN ITEMS baseline neon avx2 avx512)
    if(set IN_LIST SEMIAXIS_INSTRUCTION_SETS)
      list(APPEND instruction_sets ${set})
    endif()
  endforeach()
  set(unknown_sets ${SEMIAXIS_INSTRUCTION_SETS})
  list(REMOVE_ITEM unknown_sets ${instruction_sets})
  if(unknown_sets OR NOT instruction_sets)
    message(FATAL_ERROR "Unknown instruction sets: '${unknown_sets}'")
  endif()
elseif(SEMIAXIS_ARM64)
  set(instruction_sets neon)
elseif(NOT SEMIAXIS_X86_64)
  set(instruction_sets baseline)
elseif(SEMIAXIS_INSTRUCTION_SETS STREQUAL "all")
  set(instruction_sets baseline avx2 avx512)
else()
  file(WRITE "${PROJECT_BINARY_DIR}/probe.cpp" "#include \"${PROJECT_SOURCE_DIR}/cpp/runtime/cpu.cpp\"
       int main() { return int{semiaxis::cpu_runs_avx2()} + int{semiaxis::cpu_runs_avx512()}; }")
  try_run(host_level probe_compiled "${PROJECT_BINARY_DIR}/probe" "${PROJECT_BINARY_DIR}/probe.cpp"
          CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/cpp/include")
  set(levels baseline avx2 avx512)
  list(GET levels ${host_level} instruction_sets)
endif()
