# A user's project. packaging.sh builds it against an installed runtime, and against the source.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

if(RUNTIME_SOURCE)
  include(FetchContent)
  FetchContent_Declare(poolguard SOURCE_DIR ${RUNTIME_SOURCE})
  FetchContent_MakeAvailable(poolguard)
else()
  find_package(poolguard 0.1 REQUIRED COMPONENTS runtime prometheus)
endif()

add_executable(service service.cpp)
target_link_libraries(service PRIVATE poolguard::runtime)

add_executable(legacy legacy.cpp)
set_target_properties(legacy PROPERTIES CXX_STANDARD 11)
target_link_libraries(legacy PRIVATE poolguard::headers)
