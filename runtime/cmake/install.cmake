include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/poolguard)

install(TARGETS poolguard-headers poolguard-runtime EXPORT poolguard-targets COMPONENT runtime)
install(EXPORT poolguard-targets NAMESPACE poolguard:: DESTINATION ${package_dir} COMPONENT runtime)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT runtime)
install(FILES prometheus/alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/poolguard COMPONENT runtime)

if(TARGET poolguard-prometheus)
  install(TARGETS poolguard-prometheus EXPORT poolguard-prometheus-targets COMPONENT runtime)
  install(EXPORT poolguard-prometheus-targets NAMESPACE poolguard:: DESTINATION ${package_dir}
          COMPONENT runtime)
endif()

write_basic_package_version_file(poolguard-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/poolguard-config.cmake ${PROJECT_BINARY_DIR}/poolguard-config-version.cmake
        DESTINATION ${package_dir} COMPONENT runtime)

# Paths relative to the file itself keep the installed tree relocatable.
file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/poolguard.pc.in poolguard.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/poolguard.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT runtime)
