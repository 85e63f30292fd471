# The clang-tidy module. The editor server links the same objects.
add_library(poolguard-tidy-module OBJECT Module.cpp UnitAnalysis.cpp)
target_link_libraries(poolguard-tidy-module PUBLIC poolguard-extract poolguard-fixes poolguard-index)
poolguard_share_headers(poolguard-tidy-module REUSE_FROM poolguard-extract)

add_library(poolguard-checks MODULE)
target_link_libraries(poolguard-checks PRIVATE poolguard-tidy-module)
target_link_options(poolguard-checks PRIVATE LINKER:--exclude-libs,ALL)

add_library(poolguard-tidy MODULE Loader.cpp)
target_link_libraries(poolguard-tidy PRIVATE poolguard-options ${CMAKE_DL_LIBS})
add_dependencies(poolguard-tidy poolguard-checks)
set_target_properties(poolguard-tidy poolguard-checks PROPERTIES PREFIX "")
