cmake_minimum_required(VERSION 3.21)

# The version is written once, in the header, which must work without CMake.
file(STRINGS include/sinew/base/config.hpp sinew_version REGEX "string_view version =")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" sinew_version "${sinew_version}")
project(sinew VERSION ${sinew_version} LANGUAGES CXX
        DESCRIPTION "Array expressions that become fused OpenCL kernels")

option(SINEW_BUILD_EXAMPLES "Build the bundled programs" ${PROJECT_IS_TOP_LEVEL})
option(SINEW_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SINEW_BUILD_BENCH "Build the benchmarks, which need their peers' libraries" OFF)
option(SINEW_USE_MPI "Build the programs and tests with MPI, if it is found" ON)
option(SINEW_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/sinew-dependencies.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()

# sinew::sinew: header-only.
add_library(sinew INTERFACE)
add_library(sinew::sinew ALIAS sinew)
target_compile_features(sinew INTERFACE cxx_std_20)
target_include_directories(sinew INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cl>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sinew INTERFACE sinew::clblast sinew::vkfft OpenCL::OpenCL fmt::fmt
                                      Threads::Threads)

# sinew::compiled: the same library, with everything that is not a template built once.
# The runtime is a target of its own so that its tests can link it and nothing above it.
add_library(sinew_runtime OBJECT EXCLUDE_FROM_ALL src/runtime.cpp)
add_library(sinew_compiled STATIC src/exec.cpp $<TARGET_OBJECTS:sinew_runtime>)
add_library(sinew::compiled ALIAS sinew_compiled)
foreach(target sinew_runtime sinew_compiled)
  target_link_libraries(${target} PUBLIC sinew)
  target_compile_definitions(${target} PUBLIC SINEW_SEPARATE_COMPILATION)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()
set_target_properties(sinew_compiled PROPERTIES EXPORT_NAME compiled OUTPUT_NAME sinew)

if(SINEW_INSTALL)
  include(cmake/install.cmake)
else()
  set_target_properties(sinew_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(SINEW_USE_MPI AND (SINEW_BUILD_EXAMPLES OR SINEW_BUILD_TESTS OR SINEW_BUILD_BENCH))
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  set(SINEW_HAS_MPI ${MPI_CXX_FOUND})
endif()

if(SINEW_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SINEW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SINEW_BUILD_BENCH)
  add_subdirectory(bench)
endif()
