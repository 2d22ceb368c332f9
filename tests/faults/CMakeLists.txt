# Header-only, so that the shim stands between all of the library and the driver.
sinew_test_executable(test_faults faults_test.cpp)
target_link_libraries(test_faults PRIVATE sinew::sinew)
sinew_add_test(faults COMMAND test_faults)
