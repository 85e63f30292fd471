# The other libraries that the tests and benchmarks use. Users of the runtime need none of them.

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS chrono thread)
find_package(TBB CONFIG REQUIRED)

# folly's own CMake package would bring a second Boost into the whole build.
if(POOLGUARD_EXTRA_PREFIX AND EXISTS ${POOLGUARD_EXTRA_PREFIX}/include/folly)
  add_library(poolguard-folly INTERFACE)
  target_compile_definitions(poolguard-folly INTERFACE GLOG_USE_GLOG_EXPORT)
  target_include_directories(poolguard-folly SYSTEM INTERFACE ${POOLGUARD_EXTRA_PREFIX}/include)
  foreach(library folly glog fmt boost_context)
    target_link_libraries(poolguard-folly INTERFACE ${POOLGUARD_EXTRA_PREFIX}/lib/lib${library}.so)
  endforeach()
endif()
