# A clangd built with remote indexes names gRPC's CMake targets, whose package Debian cannot load.
if(TARGET clangdRemoteIndexProto)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(grpc REQUIRED IMPORTED_TARGET GLOBAL grpc++)
  pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET GLOBAL protobuf)
  add_library(gRPC::grpc++ ALIAS PkgConfig::grpc)
  add_library(protobuf::libprotobuf ALIAS PkgConfig::protobuf)
endif()

# clang::clangd::isFastTidyCheck(llvm::StringRef)
set(is_fast _ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE)

add_executable(poolguard-clangd Main.cpp)
target_compile_definitions(poolguard-clangd PRIVATE
  POOLGUARD_VERSION="${PROJECT_VERSION}" POOLGUARD_IS_FAST_SYMBOL="${is_fast}")
target_link_options(poolguard-clangd PRIVATE LINKER:--wrap=${is_fast},--as-needed,--gc-sections)
target_link_libraries(poolguard-clangd PRIVATE
  poolguard-tidy-module poolguard-paths
  # Nothing names the refactorings; they register themselves.
  -Wl,--whole-archive $<TARGET_FILE:clangDaemonTweaks> -Wl,--no-whole-archive
  # The shared Clang comes first, or the targets after it would bring in a second, static copy.
  $<TARGET_FILE:clang-cpp> clangdMain)
