# The parsers under libFuzzer, which needs Clang. tests/thorough.sh builds and runs this.
if(NOT TARGET sinew_app)
  return()
endif()
find_package(ZLIB REQUIRED)
add_executable(fuzz_parsers EXCLUDE_FROM_ALL parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE sinew_app ZLIB::ZLIB)
target_include_directories(fuzz_parsers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
