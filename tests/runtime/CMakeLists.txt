# Linked with the runtime alone, which shows that it needs nothing above it.
find_package(nlohmann_json REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sinew_test_executable(test_runtime ${sources})
target_link_libraries(test_runtime PRIVATE sinew_runtime nlohmann_json::nlohmann_json)
sinew_add_test(runtime COMMAND test_runtime)
sinew_add_oclgrind_tests(runtime test_runtime)

if(SINEW_OCLGRIND)
  sinew_add_test(runtime.oclgrind.catches_an_overrun
    COMMAND ${sinew_test_support}/oclgrind.sh $<TARGET_FILE:test_runtime> [broken])
  set_tests_properties(runtime.oclgrind.catches_an_overrun PROPERTIES
    PASS_REGULAR_EXPRESSION "Oclgrind found faults:.*Invalid write")
endif()
