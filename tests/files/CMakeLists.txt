# The opt-in headers npy.hpp and eigen.hpp.
find_package(Eigen3 REQUIRED NO_MODULE)
sinew_test_executable(test_files eigen_test.cpp manual_test.cpp npy_test.cpp)
target_link_libraries(test_files PRIVATE sinew::compiled Eigen3::Eigen)
target_compile_definitions(test_files PRIVATE SINEW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
sinew_add_test(files COMMAND test_files)
