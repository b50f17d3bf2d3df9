# The static libraries semiaxis::core_<set> and semiaxis::cpu, and the package that finds them.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# In a wheel, the Python package's folder is the prefix.
if(SKBUILD)
  set(lib_dir semiaxis/lib)
  set(include_dir semiaxis/include)
else()
  set(lib_dir ${CMAKE_INSTALL_LIBDIR})
  set(include_dir ${CMAKE_INSTALL_INCLUDEDIR})
endif()
set(config_dir ${lib_dir}/cmake/semiaxis)

# A user of the library gets the public headers, and neither Eigen nor our flags.
function(semiaxis_add_library name)
  add_library(semiaxis_${name} STATIC ${ARGN})
  add_library(semiaxis::${name} ALIAS semiaxis_${name})
  set_target_properties(semiaxis_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(semiaxis_${name} PUBLIC cxx_std_17)
  target_include_directories(semiaxis_${name} PUBLIC
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<INSTALL_INTERFACE:${include_dir}>)
  target_link_libraries(semiaxis_${name} PRIVATE $<BUILD_INTERFACE:semiaxis_options>)
  install(TARGETS semiaxis_${name} EXPORT semiaxisTargets ARCHIVE DESTINATION ${lib_dir})
endfunction()

# For our own code that includes the internal headers, which depend on the instruction set.
function(semiaxis_use_internals target set)
  target_link_libraries(${target} PRIVATE semiaxis::core_${set} semiaxis_options)
  target_compile_options(${target} PRIVATE ${flags_for_${set}})
endfunction()

semiaxis_add_library(cpu cpp/runtime/cpu.cpp)

file(GLOB core_sources CONFIGURE_DEPENDS
     cpp/runtime/*.cpp cpp/kernels/*.cpp cpp/dense/*.cpp cpp/solvers/*.cpp cpp/analysis/*.cpp
     cpp/api/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpu\\.cpp$")

foreach(set IN LISTS instruction_sets)
  semiaxis_add_library(core_${set} ${core_sources})
  # Parsing Eigen is most of the time that a file takes.
  target_precompile_headers(semiaxis_core_${set} PRIVATE cpp/kernels/eigen.hpp)
  target_link_libraries(semiaxis_core_${set} PRIVATE Threads::Threads)
  target_compile_options(semiaxis_core_${set} PRIVATE ${flags_for_${set}})
  target_compile_definitions(semiaxis_core_${set} PRIVATE SEMIAXIS_INSTRUCTION_SET="${set}")
  # With two cores in one binary, the linker would keep one copy of each function, compiled for
  # whichever set it met first. This makes CMake refuse.
  set_target_properties(semiaxis_core_${set} PROPERTIES
                        INTERFACE_SEMIAXIS_INSTRUCTION_SET ${set}
                        COMPATIBLE_INTERFACE_STRING SEMIAXIS_INSTRUCTION_SET)
endforeach()
if(TARGET semiaxis_core_avx512 AND NOT MSVC)
  set(vnni_source cpp/kernels/vnni/short_tiles.cpp)
  target_sources(semiaxis_core_avx512 PRIVATE ${vnni_source})
  set_source_files_properties(${vnni_source} PROPERTIES COMPILE_OPTIONS -mavx512vnni
                              SKIP_PRECOMPILE_HEADERS ON)
  target_compile_definitions(semiaxis_core_avx512 PRIVATE SEMIAXIS_WITH_VNNI)
endif()
list(GET instruction_sets 0 narrowest_set)
add_library(semiaxis::core ALIAS semiaxis_core_${narrowest_set})

configure_file(cpp/cmake/semiaxisConfig.cmake.in semiaxisConfig.cmake @ONLY)
write_basic_package_version_file(semiaxisConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/semiaxisConfig.cmake
              ${PROJECT_BINARY_DIR}/semiaxisConfigVersion.cmake DESTINATION ${config_dir})
install(EXPORT semiaxisTargets NAMESPACE semiaxis:: DESTINATION ${config_dir})
install(DIRECTORY cpp/include/ DESTINATION ${include_dir})
