# For each core, a test program and one that measures the peak rate. test_programs builds them.

# These files include nothing that depends on the instruction set.
add_library(common_tests OBJECT EXCLUDE_FROM_ALL
            cpp/tests/main.cpp cpp/tests/tables.cpp cpp/tests/test_public.cpp)
target_link_libraries(common_tests PRIVATE semiaxis_options)
target_include_directories(common_tests PRIVATE cpp/include)

add_custom_target(test_programs)
foreach(set IN LISTS instruction_sets)
  add_executable(test_${set} EXCLUDE_FROM_ALL
                 cpp/tests/test_kernels.cpp $<TARGET_OBJECTS:common_tests>)
  semiaxis_use_internals(test_${set} ${set})
  add_dependencies(test_programs test_${set})
  add_executable(peak_${set} EXCLUDE_FROM_ALL cpp/tests/peak.cpp)
  semiaxis_use_internals(peak_${set} ${set})
  add_dependencies(test_programs peak_${set})
endforeach()

# Never built. It puts the example in compile_commands.json, for clang-tidy.
if(SKBUILD)
  file(GLOB example_sources CONFIGURE_DEPENDS examples/downstream/*.cpp)
  add_library(example OBJECT EXCLUDE_FROM_ALL ${example_sources})
  target_link_libraries(example PRIVATE semiaxis::core semiaxis_options
                                        pybind11::headers Python::Module)
endif()
