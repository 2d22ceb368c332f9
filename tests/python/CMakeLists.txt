# The Python package and its tests, if an interpreter is named. It needs requirements.txt.

set(SINEW_PACKAGE_PYTHON "" CACHE FILEPATH "The Python for which the package is built and tested")
if(NOT SINEW_PACKAGE_PYTHON)
  return()
endif()

set(Python_EXECUTABLE ${SINEW_PACKAGE_PYTHON})
add_subdirectory(${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python)
# As for the other tests, optimising would cost more than it saves.
target_compile_options(_core PRIVATE -O0)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
file(GLOB estimators test_estimators*.py)
list(REMOVE_ITEM files ${estimators})
foreach(group files estimators)
  string(REPLACE files arrays name python.${group})
  sinew_add_test(${name} COMMAND ${SINEW_PACKAGE_PYTHON} -m pytest --quiet ${${group}})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_BINARY_DIR}/python/package SCIPY_ARRAY_API=1)
  set_tests_properties(${name} PROPERTIES COST 100)
endforeach()
