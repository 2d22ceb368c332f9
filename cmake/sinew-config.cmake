# find_package(sinew) gives sinew::sinew (header-only) and sinew::compiled.
include(${CMAKE_CURRENT_LIST_DIR}/sinew-dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/sinew-targets.cmake)
