cmake_minimum_required(VERSION 4.4)
project(orders LANGUAGES CXX)

# The service does not use the runtime until `poolguard fix` has rewritten it.
set(POOLGUARD_RUNTIME_DIR ${PROJECT_SOURCE_DIR}/../runtime CACHE PATH "poolguard's runtime directory")
add_subdirectory(${POOLGUARD_RUNTIME_DIR} poolguard EXCLUDE_FROM_ALL SYSTEM)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(orders audit_log.cpp backends.cpp main.cpp order_service.cpp)
target_compile_features(orders PRIVATE cxx_std_17)
target_link_libraries(orders PRIVATE poolguard::runtime)
