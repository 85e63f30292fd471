cmake_minimum_required(VERSION 4.4)

# A project that takes this one in, by FetchContent or add_subdirectory, wants only the runtime.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  add_subdirectory(runtime)
  return()
endif()

project(poolguard VERSION 0.1.0 LANGUAGES C CXX)

option(POOLGUARD_BUILD_TESTS "Build the tests" ON)
option(POOLGUARD_BUILD_EDITOR_SERVER "Build poolguard-clangd" ON)
option(POOLGUARD_WERROR "Treat compiler warnings as errors" OFF)
set(POOLGUARD_EXTRA_PREFIX "" CACHE PATH "Where folly and Taskflow are, for the optional tests")
set(POOLGUARD_HEADER_PREFIX "" CACHE PATH "Where the AWS SDK, Arrow and cpr are, for their tests")

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(POOLGUARD_BUILD_TESTS)
  enable_testing()
endif()

include(runtime/cmake/language.cmake)
include(cmake/Toolchain.cmake)
include(cmake/Embed.cmake)

add_subdirectory(checks)
add_subdirectory(runtime)
add_subdirectory(tool)
if(POOLGUARD_BUILD_EDITOR_SERVER)
  add_subdirectory(tool/clangd)
endif()
add_subdirectory(packaging)
if(POOLGUARD_BUILD_TESTS)
  add_subdirectory(test)
endif()
