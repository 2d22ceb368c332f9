if(NOT TARGET sinew_app)
  return()
endif()

# The code that the programs share, which needs no device.
file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
sinew_test_executable(test_examples ${sources})
target_link_libraries(test_examples PRIVATE sinew_app)
target_compile_definitions(test_examples PRIVATE
  SINEW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
sinew_add_test(examples COMMAND test_examples)

# The tour's loops, against plain C++.
sinew_test_executable(test_tour tour_test.cpp)
target_link_libraries(test_tour PRIVATE sinew_app)
foreach(schedule cpu gpu)
  sinew_add_test(tour.${schedule} SCHEDULE ${schedule} COMMAND test_tour)
endforeach()

# The programs themselves, run as a user runs them.
file(GLOB sources CONFIGURE_DEPENDS programs/*.cpp)
sinew_test_executable(test_programs ${sources})
find_package(nlohmann_json REQUIRED)
target_link_libraries(test_programs PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(test_programs PRIVATE
  SINEW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  SINEW_PROGRAMS="$<TARGET_FILE_DIR:sinew-info>")
if(SINEW_HAS_MPI)
  target_compile_definitions(test_programs PRIVATE SINEW_MPIRUN="${sinew_test_support}/mpirun.sh")
endif()
add_dependencies(test_programs grnn kmeans mrdca neocognitron)
add_dependencies(test_programs perceptron sieve sinew-info som tour ubisom)
sinew_add_test(programs COMMAND test_programs)

# The server, through the Python client. Debian's modules belong to Debian's interpreter.
find_program(SINEW_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
sinew_add_test(server COMMAND ${CMAKE_COMMAND} -E env SINEW_PROGRAMS=$<TARGET_FILE_DIR:ubisom-server>
  PYTHONPATH=${PROJECT_BINARY_DIR}/generated:${PROJECT_SOURCE_DIR}/examples/ubisom
  ${SINEW_TEST_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/server -p *_test.py)
