include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/poolguard-targets.cmake")
set(poolguard_runtime_FOUND TRUE)

if("prometheus" IN_LIST poolguard_FIND_COMPONENTS
   AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/poolguard-prometheus-targets.cmake")
  find_package(prometheus-cpp CONFIG QUIET)
  if(prometheus-cpp_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/poolguard-prometheus-targets.cmake")
    set(poolguard_prometheus_FOUND TRUE)
  endif()
endif()

foreach(poolguard_component IN LISTS poolguard_FIND_COMPONENTS)
  if(poolguard_FIND_REQUIRED_${poolguard_component} AND NOT poolguard_${poolguard_component}_FOUND)
    set(poolguard_FOUND FALSE)
    set(poolguard_NOT_FOUND_MESSAGE "Component '${poolguard_component}' is not available. \
There are 'runtime' and 'prometheus'; the second needs prometheus-cpp and POOLGUARD_WITH_PROMETHEUS.")
  endif()
endforeach()
