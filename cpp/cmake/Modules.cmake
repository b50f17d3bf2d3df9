# The Python extension modules: one for each core, and _cpu, which tells the loader which can run.

function(semiaxis_add_module name)
  Python_add_library(${name} MODULE WITH_SOABI ${ARGN})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # An exported standard template could bind one module to another's instructions.
    target_link_options(${name} PRIVATE
                        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cpp/bindings/exports.map")
  endif()
  install(TARGETS ${name} DESTINATION semiaxis/_backend)
endfunction()

semiaxis_add_module(_cpu cpp/bindings/cpu_module.cpp)
target_link_libraries(_cpu PRIVATE semiaxis::cpu semiaxis_options)

file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpu_module\\.cpp$")

foreach(set IN LISTS instruction_sets)
  semiaxis_add_module(_${set} ${binding_sources})
  # As one unit, pybind11's templates are compiled once.
  set_target_properties(_${set} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  semiaxis_use_internals(_${set} ${set})
  target_link_libraries(_${set} PRIVATE pybind11::headers)
  target_compile_definitions(_${set} PRIVATE SEMIAXIS_MODULE=_${set}
      SEMIAXIS_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endforeach()
