# pip builds a Python module from this folder, and plain CMake builds a program.
cmake_minimum_required(VERSION 3.24...4.0)
project(planefit LANGUAGES CXX)

find_package(semiaxis 0.1 CONFIG REQUIRED)

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  Python_add_library(planefit MODULE WITH_SOABI module.cpp)
  set_target_properties(planefit PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(planefit PRIVATE pybind11::headers)
  install(TARGETS planefit DESTINATION .)
else()
  add_executable(planefit program.cpp)
endif()
target_link_libraries(planefit PRIVATE semiaxis::core)
