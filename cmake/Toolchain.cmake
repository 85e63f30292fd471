# Finds LLVM and defines poolguard-options, which every analyser target links.

find_program(POOLGUARD_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${POOLGUARD_LLVM_CONFIG} --cmakedir OUTPUT_VARIABLE LLVM_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_DIR}/../clang)

add_library(poolguard-options INTERFACE)
target_include_directories(poolguard-options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(poolguard-options INTERFACE ${PROJECT_SOURCE_DIR}/checks)
target_compile_options(poolguard-options INTERFACE
  -fPIC -fno-semantic-interposition -fno-exceptions -fvisibility-inlines-hidden -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${POOLGUARD_WERROR}>:-Werror>
  # GCC's optimiser raises these, wrongly, inside LLVM's small containers and Clang's lazy pointers.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overread -Wno-maybe-uninitialized -Wno-nonnull>
  # ccache can reuse a precompiled header only if it holds no timestamps.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# poolguard_share_headers(TARGET {PRIVATE HEADER... | REUSE_FROM OTHER_TARGET})
# Parsing LLVM's headers takes longer than compiling most source files. Clang precompiles them,
# which also serves clang-tidy. GCC instantiates a precompiled header's templates again for every
# file, so it gets a unity build instead.
function(poolguard_share_headers target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
  else()
    target_precompile_headers(${target} ${ARGN})
  endif()
endfunction()
