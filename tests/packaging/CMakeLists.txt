# Builds and runs a small program in each of the ways that a user can get Sinew.

function(add_consumer_test way first second)
  sinew_add_test(packaging.${way} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${way}
    --build-generator ${CMAKE_GENERATOR} --build-noclean
    --build-options -DWAY=${way} -DFIRST=${first} -DSECOND=${second}
                    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}" -DCMAKE_BUILD_TYPE= ${ARGN}
    --test-command app)
endfunction()

set(source -DSINEW_SOURCE=${PROJECT_SOURCE_DIR})
add_consumer_test(add_subdirectory sinew::sinew sinew::sinew ${source})
add_consumer_test(fetch_content sinew::compiled sinew::compiled ${source})

if(SINEW_INSTALL)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME packaging.install
           COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_consumer_test(find_package sinew::compiled sinew::sinew -DCMAKE_PREFIX_PATH=${prefix})
  set_tests_properties(packaging.install PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(packaging.find_package PROPERTIES FIXTURES_REQUIRED installed)
endif()

# The README's command, on two translation units that both include the whole library.
sinew_add_test(packaging.command_line COMMAND sh -c
  "cd \"$1\" && \"$2\" -std=c++20 -Iinclude -Icl tests/packaging/*.cpp \
     -lOpenCL -lclblast -lfmt -o \"$3\" && \"$3\""
  sh ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${CMAKE_CURRENT_BINARY_DIR}/app)

# Never built. It tells clang-tidy and editors how to read these files.
add_library(packaging_sources OBJECT EXCLUDE_FROM_ALL first.cpp second.cpp main.cpp)
target_link_libraries(packaging_sources PRIVATE sinew::compiled)
