# Installs the headers, the compiled library and the files that find_package(sinew) reads.

include(CMakePackageConfigHelpers)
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
