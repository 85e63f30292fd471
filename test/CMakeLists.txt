configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(POOLGUARD_LIT NAMES lit lit.py NAMES_PER_DIR REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR})
add_test(NAME lit COMMAND ${POOLGUARD_LIT} -v --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES PROCESSORS 2 TIMEOUT 3000)

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(poolguard-unit-tests ${unit_sources})
target_link_libraries(poolguard-unit-tests PRIVATE poolguard-extract clang-cpp LLVM GTest::gtest_main)
# LLVM's include directory may hold libc++'s cxxabi.h, which would hide libstdc++'s.
target_compile_definitions(poolguard-unit-tests PRIVATE GTEST_HAS_CXXABI_H_=0
  POOLGUARD_TEST_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}"
  POOLGUARD_PRELUDE_PCH="${CMAKE_CURRENT_BINARY_DIR}/prelude.pch"
  POOLGUARD_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++"
  POOLGUARD_RESOURCE_DIRECTORY="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_compile_options(poolguard-unit-tests PRIVATE -O0) # compiles in half the time
poolguard_share_headers(poolguard-unit-tests PRIVATE <clang/Frontend/ASTUnit.h> <gtest/gtest.h>)
add_custom_command(OUTPUT prelude.pch
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++23 -w -fpch-instantiate-templates
          -I${PROJECT_SOURCE_DIR}/runtime/include -MD -MF prelude.d -o prelude.pch
          -x c++-header ${CMAKE_CURRENT_SOURCE_DIR}/unit/Inputs/prelude.h
  DEPFILE prelude.d
  VERBATIM)
add_custom_target(poolguard-test-prelude DEPENDS prelude.pch)
add_dependencies(poolguard-unit-tests poolguard-test-prelude)
foreach(shard 0 1)
  add_test(NAME unit-${shard} COMMAND poolguard-unit-tests)
  set_tests_properties(unit-${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
