# The functions of find_package(poolguard-tools). docs/integrations.md describes them.

cmake_policy(VERSION 4.4)

function(_poolguard_export_compile_commands directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _poolguard_export_compile_commands("${subdirectory}")
  endforeach()
endfunction()

# poolguard_add_target([NAME name] [ALL] [DEPENDS target...] [ARGS argument...])
function(poolguard_add_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "ALL" "NAME" "DEPENDS;ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "poolguard_add_target: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME poolguard)
  endif()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  # Setting the variable now would miss the targets that exist already, and they would go unchecked.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
                 CALL _poolguard_export_compile_commands "${CMAKE_SOURCE_DIR}")

  get_property(program GLOBAL PROPERTY POOLGUARD_PROGRAM)
  add_custom_target(${arg_NAME} ${all}
    COMMAND "${program}" check -p "${CMAKE_BINARY_DIR}" ${arg_ARGS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
  if(arg_DEPENDS)
    add_dependencies(${arg_NAME} ${arg_DEPENDS})
  endif()
endfunction()

# poolguard_enable_clang_tidy(target... [WARN_ONLY] [ARGS argument...])
function(poolguard_enable_clang_tidy)
  cmake_parse_arguments(PARSE_ARGV 0 arg "WARN_ONLY" "" "ARGS")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "poolguard_enable_clang_tidy: name at least one target")
  endif()
  get_property(plugin GLOBAL PROPERTY POOLGUARD_PLUGIN)
  set(command "${POOLGUARD_CLANG_TIDY}" "--load=${plugin}" --quiet ${arg_ARGS})
  if(NOT arg_WARN_ONLY)
    list(APPEND command "--warnings-as-errors=poolguard-*")
  endif()

  # clang-tidy passes when a plugin is missing or its checks are off. So look now, and again
  # whenever the plugin changes or goes.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${plugin}")
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    get_target_property(directory ${target} SOURCE_DIR)
    execute_process(COMMAND ${command} --list-checks WORKING_DIRECTORY "${directory}"
                    OUTPUT_VARIABLE checks ERROR_VARIABLE complaint RESULT_VARIABLE result)
    if(NOT checks MATCHES " poolguard-")
      message(FATAL_ERROR "${POOLGUARD_CLANG_TIDY} would run no poolguard check on ${target}. "
        "If the plugin loads, run `poolguard init` in ${directory}.\n${complaint}Result: ${result}")
    endif()
    # CMake writes no -std where the compiler's default is enough, and Clang's may be older.
    set_target_properties(${target} PROPERTIES
      C_CLANG_TIDY "${command};--extra-arg-before=-std=gnu${CMAKE_C_STANDARD_DEFAULT}"
      CXX_CLANG_TIDY "${command};--extra-arg-before=-std=gnu++${CMAKE_CXX_STANDARD_DEFAULT}")
    # clang-tidy rejects the flags that scanning adds for GCC, and could not read its modules.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES OFF)
    endif()
  endforeach()
endfunction()
