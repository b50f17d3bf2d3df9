cmake_minimum_required(VERSION 3.24...4.0)
project(semiaxis LANGUAGES CXX)

set(SEMIAXIS_INSTRUCTION_SETS "all" CACHE STRING
    "Modules to build: all, host (the best that this machine runs), or a list such as baseline;avx2")
option(SEMIAXIS_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)
include(cpp/cmake/Eigen.cmake)
include(cpp/cmake/InstructionSets.cmake)

add_library(semiaxis_options INTERFACE)
target_include_directories(semiaxis_options INTERFACE cpp)
target_link_libraries(semiaxis_options INTERFACE Eigen3::Eigen Threads::Threads)
# Eigen's default square root is an approximation.
target_compile_definitions(semiaxis_options INTERFACE EIGEN_MPL2_ONLY EIGEN_FAST_MATH=0)
if(MSVC)
  target_compile_options(semiaxis_options INTERFACE /W3 /permissive-)
else()
  # Without errno, a square root is one instruction. No result changes.
  target_compile_options(semiaxis_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno)
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SEMIAXIS_WARNINGS_AS_ERRORS})

file(GLOB core_sources CONFIGURE_DEPENDS
     cpp/runtime/*.cpp cpp/kernels/*.cpp cpp/dense/*.cpp cpp/solvers/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpu\\.cpp$")
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpu_module\\.cpp$")

function(semiaxis_add_module name)
  Python_add_library(${name} MODULE WITH_SOABI ${ARGN})
  target_link_libraries(${name} PRIVATE semiaxis_options)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # An exported standard template could bind one module to another's instructions.
    target_link_options(${name} PRIVATE
                        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cpp/bindings/exports.map")
  endif()
  install(TARGETS ${name} DESTINATION semiaxis/_backend)
endfunction()

semiaxis_add_module(_cpu cpp/bindings/cpu_module.cpp cpp/runtime/cpu.cpp)

# A module for each instruction set: in one binary, the linker would keep only one copy of each
# inline function, compiled for whichever set it met first.
foreach(set IN LISTS instruction_sets)
  add_library(core_${set} STATIC ${core_sources})
  target_link_libraries(core_${set} PUBLIC semiaxis_options)
  target_compile_options(core_${set} PUBLIC ${flags_for_${set}})

  semiaxis_add_module(_${set} ${binding_sources})
  target_link_libraries(_${set} PRIVATE core_${set} pybind11::headers)
  target_compile_definitions(_${set} PRIVATE SEMIAXIS_MODULE=_${set}
      SEMIAXIS_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endforeach()
