# Neither library links LLVM: the plugin takes it from clang-tidy, and the tools link it themselves.

# Everything that works on facts alone. It includes none of Clang's headers.
file(GLOB engine_sources CONFIGURE_DEPENDS ir/*.cpp models/*.cpp analysis/*.cpp analysis/*/*.cpp
  concurrency/*.cpp inventory/*.cpp rules/*.cpp)
add_library(poolguard-engine STATIC ${engine_sources})
target_link_libraries(poolguard-engine PUBLIC poolguard-options)
poolguard_share_headers(poolguard-engine PRIVATE
  <llvm/ADT/DenseMap.h> <llvm/ADT/DenseSet.h> <llvm/ADT/STLExtras.h> <llvm/ADT/StringSet.h>
  <llvm/Support/Error.h> <llvm/Support/FormatVariadic.h> <deque> <functional> <map> <set>)
file(GLOB model_files CONFIGURE_DEPENDS models/*.yaml)
poolguard_embed(poolguard-engine BuiltInModels.inc ${model_files})

file(GLOB extract_sources CONFIGURE_DEPENDS extract/*.cpp)
add_library(poolguard-extract STATIC ${extract_sources})
target_link_libraries(poolguard-extract PUBLIC poolguard-engine)
# Other targets that include Clang's headers take this one with REUSE_FROM.
poolguard_share_headers(poolguard-extract PRIVATE
  <clang/AST/AST.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/StmtOpenMP.h>
  <clang/Basic/SourceManager.h> <clang-tidy/ClangTidyCheck.h> <clang-tidy/ClangTidyModule.h>)

add_subdirectory(fixes)
add_subdirectory(index)
add_subdirectory(tidy)
