cmake_minimum_required(VERSION 4.4)
project(coroutine-server LANGUAGES CXX)

set(POOLGUARD_RUNTIME_DIR ${PROJECT_SOURCE_DIR}/../../runtime CACHE PATH "poolguard's runtime directory")
add_subdirectory(${POOLGUARD_RUNTIME_DIR} poolguard EXCLUDE_FROM_ALL SYSTEM)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CURL REQUIRED)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
foreach(variant faulty repaired)
  add_executable(${variant} ${variant}.cpp)
  target_compile_features(${variant} PRIVATE cxx_std_23)
  target_link_libraries(${variant} PRIVATE Boost::headers CURL::libcurl poolguard::runtime)
endforeach()
