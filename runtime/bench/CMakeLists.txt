find_package(benchmark CONFIG REQUIRED)

add_executable(runtime-bench async.cpp main.cpp with_asio.cpp with_poolguard.cpp with_tbb.cpp)
target_link_libraries(runtime-bench PRIVATE poolguard::runtime benchmark::benchmark Boost::headers
                      TBB::tbb)
set_target_properties(runtime-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Compiled apart, so that folly's own copy of Boost stays away from the Asio benchmark.
if(TARGET poolguard-folly)
  add_library(runtime-bench-folly OBJECT with_folly.cpp)
  target_link_libraries(runtime-bench-folly PRIVATE poolguard-folly benchmark::benchmark)
  target_link_libraries(runtime-bench PRIVATE runtime-bench-folly)
endif()

if(EXISTS ${POOLGUARD_EXTRA_PREFIX}/include/taskflow)
  target_sources(runtime-bench PRIVATE with_taskflow.cpp)
  set_source_files_properties(with_taskflow.cpp PROPERTIES
    COMPILE_OPTIONS -isystem${POOLGUARD_EXTRA_PREFIX}/include)
endif()
