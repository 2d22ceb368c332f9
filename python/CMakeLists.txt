# The extension module. pip builds this folder as a project, and tests/python adds it to the main
# build. Either way, the folder `package` of its build then holds an importable `sinew`.
cmake_minimum_required(VERSION 3.21)

if(NOT TARGET sinew::compiled)
  project(sinew_python LANGUAGES CXX)
  include(requirements.cmake)
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  add_subdirectory(.. library)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB core CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${core})
target_link_libraries(_core PRIVATE sinew::compiled)
# These templates only write a tape, and optimising them would take minutes.
set_source_files_properties(core/linalg.cpp core/fft.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_subdirectory(estimators)

set(package ${CMAKE_CURRENT_BINARY_DIR}/package/sinew)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
add_custom_target(sinew_python ALL DEPENDS _core
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/sinew ${package})

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION sinew)
endif()
