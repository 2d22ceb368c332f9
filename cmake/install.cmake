# Installs the headers, the compiled library and the files that find_package and pkg-config read.
# `cpack` makes a Debian package of them, and another of the programs.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sinew)

# The .cl files land beside the headers, so one include folder serves both.
install(DIRECTORY include/sinew cl/sinew DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(TARGETS sinew sinew_compiled EXPORT sinew-targets)
install(EXPORT sinew-targets NAMESPACE sinew:: DESTINATION ${package_folder})

write_basic_package_version_file(sinew-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sinew-config.cmake cmake/sinew-dependencies.cmake
              ${PROJECT_BINARY_DIR}/sinew-config-version.cmake
        DESTINATION ${package_folder})

# Relative to its own place, so that the prefix can be moved.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
                                        ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/sinew.pc.in sinew.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sinew.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Sinew developers")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_STRIP_FILES ON)

  set(CPACK_COMPONENTS_ALL library)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsinew-dev)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "ocl-icd-opencl-dev, libclblast-dev, libfmt-dev")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS "libeigen3-dev, libvkfft-dev")

  if(SINEW_BUILD_EXAMPLES)
    list(APPEND CPACK_COMPONENTS_ALL programs)
  endif()
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME sinew-programs)
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "Self-organising maps, clustering and regression on any OpenCL device")
  include(CPack)
endif()
