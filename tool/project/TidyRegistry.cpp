// The code that reads .clang-tidy refers to clang-tidy's list of modules. An empty list here keeps
// the rest of clang-tidy, the static analyser and Z3 out of the program.

#include "clang-tidy/ClangTidyModule.h"

LLVM_INSTANTIATE_REGISTRY(clang::tidy::ClangTidyModuleRegistry)
