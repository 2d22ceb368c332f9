# A derivative is the same graph under both schedules, so only the cases with loops run under both.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sinew_test_executable(test_gradients ${sources})
target_link_libraries(test_gradients PRIVATE sinew::compiled)
sinew_add_test(gradients.cpu SCHEDULE cpu COMMAND test_gradients)
sinew_add_test(gradients.gpu SCHEDULE gpu COMMAND test_gradients [schedules])
sinew_add_oclgrind_tests(gradients test_gradients)
