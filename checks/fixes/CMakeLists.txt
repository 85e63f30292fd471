# Of Clang it uses only the raw lexer and the fix-it type, which the host provides.
file(GLOB fix_sources CONFIGURE_DEPENDS *.cpp)
add_library(poolguard-fixes STATIC ${fix_sources})
target_link_libraries(poolguard-fixes PUBLIC poolguard-engine)
poolguard_share_headers(poolguard-fixes REUSE_FROM poolguard-engine)
