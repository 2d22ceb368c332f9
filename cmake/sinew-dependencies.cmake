# What Sinew links with. Read by this build and, once installed, by find_package(sinew).

find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# CLBlast's own package file differs between versions and distributions; its library does not.
if(NOT TARGET sinew::clblast)
  find_path(SINEW_CLBLAST_INCLUDE_DIR clblast_c.h REQUIRED)
  find_library(SINEW_CLBLAST_LIBRARY clblast REQUIRED)
  add_library(sinew::clblast UNKNOWN IMPORTED)
  set_target_properties(sinew::clblast PROPERTIES
    IMPORTED_LOCATION ${SINEW_CLBLAST_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${SINEW_CLBLAST_INCLUDE_DIR})
endif()

# VkFFT is one header, which only sinew/fft.hpp includes.
if(NOT TARGET sinew::vkfft)
  find_path(SINEW_VKFFT_INCLUDE_DIR vkFFT.h)
  add_library(sinew::vkfft INTERFACE IMPORTED)
  if(SINEW_VKFFT_INCLUDE_DIR)
    target_include_directories(sinew::vkfft INTERFACE ${SINEW_VKFFT_INCLUDE_DIR})
  endif()
endif()
