# What the programs share: tables, images, scaling, options, files and reports.

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sinew_app STATIC ${sources})
target_include_directories(sinew_app PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(sinew_app PUBLIC sinew::compiled nlohmann_json::nlohmann_json
                                PRIVATE CLI11::CLI11 ZLIB::ZLIB)

# These come with no CMake package. Their static forms are preferred, so that the programs
# can be copied to a machine that lacks them.
function(sinew_app_uses library header package)
  find_path(SINEW_${library}_INCLUDE ${header} PATH_SUFFIXES ${library})
  find_library(SINEW_${library}_LIBRARY NAMES lib${library}.a ${library})
  if(NOT SINEW_${library}_INCLUDE OR NOT SINEW_${library}_LIBRARY)
    message(FATAL_ERROR "The programs need ${package}. Install it, or pass "
                        "-DSINEW_BUILD_EXAMPLES=OFF to build the library alone.")
  endif()
  target_include_directories(sinew_app SYSTEM PRIVATE ${SINEW_${library}_INCLUDE})
  target_link_libraries(sinew_app PRIVATE ${SINEW_${library}_LIBRARY})
endfunction()
sinew_app_uses(csv csv.h libcsv-dev)
sinew_app_uses(exif libexif/exif-data.h libexif-dev)
sinew_app_uses(stb stb_image_write.h libstb-dev)
sinew_app_uses(utf8proc utf8proc.h libutf8proc-dev)

# These hold the heavy headers and run once, so optimising them would only lengthen the build.
set_source_files_properties(command.cpp model_file.cpp summary.cpp PROPERTIES COMPILE_OPTIONS -O0)
