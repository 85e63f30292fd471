# What `cmake --install` and the Debian package hold. The runtime installs itself. Everything finds
# the rest by relative paths, so an installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(programs poolguard)
if(POOLGUARD_BUILD_EDITOR_SERVER)
  list(APPEND programs poolguard-clangd)
  install(FILES man/poolguard-clangd.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tools)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} COMPONENT tools)
# Users name the plugin by its path, so that is the same on every system.
install(TARGETS poolguard-tidy poolguard-checks DESTINATION lib COMPONENT tools)

set(package_dir lib/cmake/poolguard-tools)
configure_package_config_file(cmake/poolguard-tools-config.cmake.in poolguard-tools-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(poolguard-tools-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/poolguard-functions.cmake ${CMAKE_CURRENT_BINARY_DIR}/poolguard-tools-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/poolguard-tools-config-version.cmake
  DESTINATION ${package_dir} COMPONENT tools)

find_package(Python3 REQUIRED)
add_custom_command(OUTPUT poolguard.1
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/man/generate.py $<TARGET_FILE:poolguard> poolguard.1
  DEPENDS poolguard man/generate.py man/poolguard.1.in
  VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/poolguard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
  COMPONENT tools)

# Debian's zsh has its own directory for what packages install.
install(FILES completion/poolguard.bash RENAME poolguard
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT tools)
install(FILES completion/poolguard.zsh RENAME _poolguard
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT tools)
install(DIRECTORY ../docs ../integrations DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT tools)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT tools OPTIONAL)

add_custom_target(poolguard-installable ALL DEPENDS poolguard.1)
add_dependencies(poolguard-installable ${programs} poolguard-tidy poolguard-runtime)
if(TARGET poolguard-prometheus)
  add_dependencies(poolguard-installable poolguard-prometheus)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "poolguard maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds and fixes misused thread pools in C++")
set(CPACK_PACKAGE_DESCRIPTION "A merge gate, a clang-tidy plugin, a clangd with the same checks,\n\
and the bounded thread pool that their fixes rewrite to.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The second has Clang's own headers, without which nothing parses.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-tidy-${LLVM_VERSION_MAJOR}, libclang-common-${LLVM_VERSION_MAJOR}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
