find_package(GTest CONFIG REQUIRED)

function(runtime_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(runtime-test-${name} ${test_SOURCES})
  target_link_libraries(runtime-test-${name} PRIVATE poolguard::runtime GTest::gtest_main
                        ${test_LIBRARIES})
  target_compile_options(runtime-test-${name} PRIVATE -O0 -Wno-sign-compare) # compiles far sooner
  add_test(NAME runtime-${name} COMMAND runtime-test-${name})
endfunction()

runtime_test(pool LIBRARIES TBB::tbb SOURCES
  bounds_test.cpp context_test.cpp continuation_test.cpp deadline_test.cpp drop_reporting_test.cpp
  fork_test.cpp forwarding_test.cpp future_test.cpp metrics_test.cpp parallel_test.cpp
  policy_test.cpp shedding_test.cpp shutdown_test.cpp sizing_test.cpp task_group_test.cpp
  tbb_test.cpp timer_test.cpp)
poolguard_parse_headers_once(runtime-test-pool <gtest/gtest.h>)
runtime_test(allocation SOURCES allocation_test.cpp)
runtime_test(adapters SOURCES adapters_test.cpp LIBRARIES Boost::chrono Boost::thread)
# Boost 1.81's future.hpp has a typo in a template that is never used, which compilers reject.
target_compile_options(runtime-test-adapters PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>
  $<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20>)
runtime_test(boost-asio SOURCES asio_test.cpp LIBRARIES Boost::headers)
runtime_test(asio SOURCES asio_test.cpp)
target_compile_definitions(runtime-test-asio PRIVATE STANDALONE_ASIO)
set_target_properties(runtime-test-asio PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(QT_NO_CREATE_VERSIONLESS_TARGETS ON)
foreach(version 5 6)
  find_package(Qt${version} CONFIG REQUIRED COMPONENTS Core)
  runtime_test(qt${version} SOURCES qt_test.cpp LIBRARIES Qt${version}::Core)
endforeach()
set_target_properties(runtime-test-qt5 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(TARGET poolguard-folly)
  runtime_test(folly SOURCES folly_test.cpp LIBRARIES poolguard-folly)
else()
  add_test(NAME runtime-folly COMMAND ${CMAKE_COMMAND} -E echo "skipped: folly is not installed")
  set_tests_properties(runtime-folly PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

add_executable(runtime-stress stress/main.cpp)
target_compile_options(runtime-stress PRIVATE -O1)
target_link_libraries(runtime-stress PRIVATE poolguard::runtime)
add_test(NAME runtime-stress COMMAND runtime-stress 300000)

# A sanitizer must see the library too, so these compile it again, in one piece.
function(sanitized_stress name sanitizers)
  set(target runtime-stress-${name})
  add_executable(${target} stress/main.cpp ${runtime_sources})
  target_link_libraries(${target} PRIVATE poolguard::headers)
  target_compile_options(${target} PRIVATE -O0 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  # GCC warns that TSan ignores Asio's fences.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizers})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME ${target} COMMAND ${target} 50000)
endfunction()
sanitized_stress(tsan thread)
sanitized_stress(asan address,undefined)

add_test(NAME runtime-packaging
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
add_test(NAME runtime-alert-rules
         COMMAND promtool test rules ${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yml)
add_test(NAME runtime-scrape COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/scrape_test.py
         $<TARGET_FILE:runtime-example-metrics>)

# Only so that the linter and editors know how to compile the consumer's sources.
add_library(runtime-consumer OBJECT EXCLUDE_FROM_ALL consumer/legacy.cpp consumer/service.cpp)
set_source_files_properties(consumer/legacy.cpp PROPERTIES COMPILE_OPTIONS -std=c++11)
target_link_libraries(runtime-consumer PRIVATE poolguard::runtime)

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 600)
