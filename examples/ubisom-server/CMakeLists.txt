find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_path(SINEW_ASIO_INCLUDE asio.hpp REQUIRED)

# The viewer's files become string literals.
foreach(kind html css js)
  file(READ viewer/viewer.${kind} viewer_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS viewer/viewer.${kind})
endforeach()
configure_file(viewer/viewer_files.hpp.in ${PROJECT_BINARY_DIR}/generated/viewer_files.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ubisom-server ${sources})
target_include_directories(ubisom-server SYSTEM PRIVATE ${SINEW_ASIO_INCLUDE})
target_link_libraries(ubisom-server PRIVATE ubisom_wire PkgConfig::httplib)
