# Defines Eigen3::Eigen: the system's if it is new enough, else the headers in the cmeel-eigen wheel.

# No version is requested, because Eigen 5 rejects a request for 3.4.
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4.1)
  return()
endif()

if(NOT Python_FOUND)
  find_package(Python QUIET COMPONENTS Interpreter)
endif()

# Only Python's folders are searched, so that an old system Eigen cannot win.
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES cmeel.prefix/include/eigen3
          HINTS ${CMAKE_PREFIX_PATH} "${Python_SITELIB}" NO_DEFAULT_PATH)
if(NOT EIGEN_INCLUDE_DIR)
  message(FATAL_ERROR "Eigen 3.4.1 or newer was not found. Install it, or the cmeel-eigen wheel.")
endif()
if(NOT TARGET Eigen3::Eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
endif()
set_target_properties(Eigen3::Eigen PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${EIGEN_INCLUDE_DIR}")
