# poolguard_parse_headers_once(TARGET [HEADER...])
# Parsing the standard headers takes longer than compiling most of the runtime's source files. So
# TARGET is one translation unit. The exception is Clang's compilation database, from which
# clang-tidy needs a command for each file: there the standard headers and HEADERs are precompiled.
function(poolguard_parse_headers_once target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_EXPORT_COMPILE_COMMANDS)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <condition_variable>
                              <functional> <future> <memory> <thread> <vector> ${ARGN})
    target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp") # for ccache
  else()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()
