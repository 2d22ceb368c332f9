# What the server and its clients share: the messages, their frames, and a client.

# The static form is preferred, so that the programs can be copied to a machine that lacks it.
find_library(Protobuf_LITE_LIBRARY NAMES libprotobuf-lite.a protobuf-lite)
find_package(Protobuf REQUIRED)

# Generated while configuring, so that clang-tidy needs no build.
get_filename_component(proto ../ubisom.proto ABSOLUTE)
set(generated ${PROJECT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
if(${proto} IS_NEWER_THAN ${generated}/ubisom.pb.cc)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=${generated}
                          --python_out=${generated} ubisom.proto
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/.. COMMAND_ERROR_IS_FATAL ANY)
endif()

add_library(ubisom_wire STATIC address.cpp client.cpp frames.cpp ${generated}/ubisom.pb.cc)
target_include_directories(ubisom_wire SYSTEM PUBLIC ${generated})
target_link_libraries(ubisom_wire PUBLIC sinew_app protobuf::libprotobuf-lite)
set_source_files_properties(${generated}/ubisom.pb.cc PROPERTIES COMPILE_OPTIONS -w)
