# A user's project. WAY says how it gets Sinew; FIRST and SECOND, which target each library links.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL add_subdirectory)
  add_subdirectory(${SINEW_SOURCE} sinew)
elseif(WAY STREQUAL fetch_content)
  include(FetchContent)
  FetchContent_Declare(sinew SOURCE_DIR ${SINEW_SOURCE})
  FetchContent_MakeAvailable(sinew)
else()
  find_package(sinew 0.1 REQUIRED)
endif()

if(TARGET test_runtime OR TARGET ubisom OR CMAKE_BUILD_TYPE OR CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  message(FATAL_ERROR "Sinew's own targets or settings leaked into the project that uses it.")
endif()

add_library(first SHARED ../first.cpp)
add_library(second SHARED ../second.cpp)
target_link_libraries(first PRIVATE ${FIRST})
target_link_libraries(second PRIVATE ${SECOND})
set_target_properties(first second PROPERTIES CXX_VISIBILITY_PRESET hidden)

add_executable(app ../main.cpp)
target_link_libraries(app PRIVATE first second)
