# Each subfolder becomes one executable, bin/test_FOLDER, unless it has a CMakeLists.txt of its own.

include(support/testing.cmake)

# These folders run kernels, so they are tested under each schedule.
set(device_folders algorithms exec expr property)

# A reference that takes 10^8 distances is the one thing here that pays for optimising.
set_source_files_properties(algorithms/plain_ubisom.cpp PROPERTIES COMPILE_OPTIONS -O2)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries compile_errors support)
foreach(folder IN LISTS entries)
  if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    continue()
  elseif(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
    continue()
  endif()

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  sinew_test_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE sinew::compiled)
  if(folder IN_LIST device_folders)
    sinew_add_test(${folder}.cpu SCHEDULE cpu COMMAND test_${folder})
    # PoCL takes minutes over some of a GPU's kernels, so those cases are left to thorough.sh.
    sinew_add_test(${folder}.gpu SCHEDULE gpu COMMAND test_${folder} ~[slow_barriers]~[.])
  else()
    sinew_add_test(${folder} COMMAND test_${folder})
  endif()
  sinew_add_oclgrind_tests(${folder} test_${folder})
endforeach()

# A modest device: scatters, the algorithms that use them, and random programs under a GPU's
# schedules. release.modest runs the other algorithms, through their programs.
sinew_add_test(algorithms.modest MODEST COMMAND test_algorithms [kmeans],[som])
sinew_add_test(expr.modest MODEST COMMAND test_expr [modest])
sinew_add_test(property.modest MODEST SCHEDULE gpu COMMAND test_property "small expressions")
# After their plain twins, so that each finds most of its kernels built.
set_tests_properties(algorithms.modest PROPERTIES DEPENDS algorithms.cpu)
set_tests_properties(property.modest PROPERTIES DEPENDS property.gpu)

# Each of these files must fail to compile, with the text that its first line names.
file(GLOB misuses CONFIGURE_DEPENDS compile_errors/*.cpp)
foreach(misuse IN LISTS misuses)
  get_filename_component(name ${misuse} NAME_WE)
  sinew_add_test(compile_errors.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/expect_compile_error.sh ${misuse}
            ${CMAKE_CXX_COMPILER} -std=c++20 -DSINEW_SEPARATE_COMPILATION
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/cl)
endforeach()
