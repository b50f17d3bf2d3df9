cmake_minimum_required(VERSION 3.24...4.0)
file(STRINGS python/semiaxis/_version.py version REGEX "^__version__")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" version "${version}")
project(semiaxis VERSION ${version} LANGUAGES CXX)

set(SEMIAXIS_INSTRUCTION_SETS "all" CACHE STRING
    "Cores to build: all, host (the best that this machine runs), or a list such as baseline;host")
set(SEMIAXIS_SANITIZERS "" CACHE STRING "A value for -fsanitize, such as address,undefined")
option(SEMIAXIS_TESTS "Define the targets of the C++ tests" OFF)
option(SEMIAXIS_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(SKBUILD)
  find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
endif()
find_package(Threads REQUIRED)
include(cpp/cmake/Eigen.cmake)
include(cpp/cmake/InstructionSets.cmake)

add_library(semiaxis_options INTERFACE)
target_include_directories(semiaxis_options INTERFACE cpp)
target_link_libraries(semiaxis_options INTERFACE Eigen3::Eigen)
# Eigen's default square root is an approximation.
target_compile_definitions(semiaxis_options INTERFACE EIGEN_MPL2_ONLY EIGEN_FAST_MATH=0)
if(MSVC)
  target_compile_options(semiaxis_options INTERFACE /W3 /permissive-)
else()
  # Without errno, a square root is one instruction. No result changes.
  target_compile_options(semiaxis_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno)
endif()
if(SEMIAXIS_SANITIZERS)
  # Tracking scopes would keep every temporary vector of the unrolled kernels in memory.
  # The checks of addresses cover what those of pointers and sizes would, which double the time.
  add_compile_options(-fsanitize=${SEMIAXIS_SANITIZERS} -fno-sanitize-recover=all -O1 -g1
                      -fno-sanitize-address-use-after-scope
                      -fno-sanitize=pointer-overflow,object-size,vptr)
  add_link_options(-fsanitize=${SEMIAXIS_SANITIZERS})
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SEMIAXIS_WARNINGS_AS_ERRORS})

include(cpp/cmake/Libraries.cmake)
if(SKBUILD)
  include(cpp/cmake/Modules.cmake)
endif()
if(SEMIAXIS_TESTS)
  include(cpp/cmake/Tests.cmake)
endif()
