cmake_minimum_required(VERSION 4.4)
project(poolguard-runtime VERSION 0.1.0 LANGUAGES CXX)

option(POOLGUARD_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(POOLGUARD_BUILD_BENCHMARKS "Define the benchmark targets" ${POOLGUARD_BUILD_TESTS})
option(POOLGUARD_WITH_PROMETHEUS "Build the prometheus-cpp exporter" ${POOLGUARD_BUILD_TESTS})
option(POOLGUARD_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(cmake/language.cmake)
include(cmake/compile_time.cmake)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${POOLGUARD_WERROR}>:-Werror>)

function(poolguard_runtime_library name)
  add_library(poolguard-${name} ${ARGN})
  add_library(poolguard::${name} ALIAS poolguard-${name})
  # Fixes bring the headers into whatever code is checked, so they ask for no more than C++17.
  target_compile_features(poolguard-${name} INTERFACE cxx_std_17)
  set_target_properties(poolguard-${name} PROPERTIES
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# The headers alone: enough for thread_name.hpp and timed_wait.hpp, and leaves C++11 code C++11.
add_library(poolguard-headers INTERFACE)
add_library(poolguard::headers ALIAS poolguard-headers)
set_target_properties(poolguard-headers PROPERTIES EXPORT_NAME headers)
target_include_directories(poolguard-headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(poolguard-headers INTERFACE Threads::Threads)

set(runtime_sources
  adapter.cpp async_operations.cpp cpu_quota.cpp fork_detection.cpp logging.cpp metrics.cpp
  parallel.cpp parking.cpp pool_admission.cpp pool_allocated.cpp pool_cancellation.cpp
  pool_execution.cpp pool_reporting.cpp pool_shutdown.cpp pool_workers.cpp registry.cpp
  service_thread.cpp sizing.cpp task_group.cpp task_observer.cpp task_state.cpp task_waiting.cpp
  this_task.cpp thread_pool.cpp tick_clock.cpp timer.cpp timer_queue.cpp validation.cpp)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/src/)
poolguard_runtime_library(runtime ${runtime_sources})
target_link_libraries(poolguard-runtime PUBLIC poolguard-headers)
poolguard_parse_headers_once(poolguard-runtime)
# Otherwise position-independent code inlines none of the library's own functions.
target_compile_options(poolguard-runtime PRIVATE -fno-semantic-interposition)

if(POOLGUARD_WITH_PROMETHEUS OR POOLGUARD_BUILD_TESTS)
  find_package(prometheus-cpp CONFIG REQUIRED)
  poolguard_runtime_library(prometheus prometheus/collector.cpp)
  target_link_libraries(poolguard-prometheus PUBLIC poolguard-runtime prometheus-cpp::core)
endif()

include(cmake/install.cmake)

if(POOLGUARD_BUILD_TESTS OR POOLGUARD_BUILD_BENCHMARKS)
  include(cmake/peers.cmake)
endif()
if(POOLGUARD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(test)
endif()
if(POOLGUARD_BUILD_BENCHMARKS)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
