# What the editor server needs too.
add_library(poolguard-paths STATIC frontend/ResourceDirectory.cpp project/Files.cpp)
target_include_directories(poolguard-paths PUBLIC .)
target_link_libraries(poolguard-paths PUBLIC poolguard-options ${CMAKE_DL_LIBS})
target_compile_definitions(poolguard-paths PRIVATE POOLGUARD_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")

# The code that includes Clang's heavy headers, apart so that it can have them precompiled.
file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
list(FILTER frontend_sources EXCLUDE REGEX "/ResourceDirectory.cpp$")
add_library(poolguard-frontend OBJECT ${frontend_sources} gate/Suppressions.cpp)
target_include_directories(poolguard-frontend PUBLIC .)
target_link_libraries(poolguard-frontend PUBLIC poolguard-extract poolguard-index)
poolguard_share_headers(poolguard-frontend PRIVATE
  <clang/Frontend/CompilerInstance.h> <clang/Lex/HeaderSearch.h> <clang/Lex/Preprocessor.h>
  <clang/Sema/Sema.h> <deque> <map> <set>)
set_source_files_properties(frontend/TypeTables.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)

file(GLOB sources CONFIGURE_DEPENDS
  Main.cpp collect/*.cpp commands/*.cpp fix/*.cpp gate/*.cpp pools/*.cpp process/*.cpp project/*.cpp report/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(Files|Suppressions).cpp$")
add_executable(poolguard ${sources})
# Loading the shared Clang and LLVM takes longer than a check in which nothing has changed. The
# archives are named as files because Clang's own targets ask for the shared LLVM.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM[A-Z]*.a)
list(FILTER archives EXCLUDE REGEX "/libLLVM(Support|Demangle).a$")
target_link_libraries(poolguard PRIVATE poolguard-frontend poolguard-fixes poolguard-paths
  poolguard-runtime "$<LINK_GROUP:RESCAN,${archives}>" LLVMSupport)
# With its own C++ library, the gate also runs in a CI image whose GCC is older.
target_link_options(poolguard PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)
poolguard_share_headers(poolguard PRIVATE
  <llvm/ADT/BitVector.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h>
  <llvm/Support/CommandLine.h> <llvm/Support/FileSystem.h> <llvm/Support/JSON.h>
  <llvm/Support/Path.h> <deque> <list> <map> <set>)
# These use the namespace llvm, whose names would clash with Clang's.
set_property(SOURCE frontend/RecordingFileSystem.cpp frontend/Snapshot.cpp gate/Suppressions.cpp
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE Main.cpp report/Sarif.cpp
  PROPERTY COMPILE_DEFINITIONS POOLGUARD_VERSION="${PROJECT_VERSION}")
set_property(SOURCE fix/Verifier.cpp
  PROPERTY COMPILE_DEFINITIONS POOLGUARD_RUNTIME_HEADERS="${PROJECT_SOURCE_DIR}/runtime/include")
file(GLOB check_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
poolguard_embed(poolguard CheckPages.inc ${check_pages})
file(GLOB page_assets CONFIGURE_DEPENDS pools/page.*)
poolguard_embed(poolguard PageAssets.inc ${page_assets})
