// Matches Clang's declarations and types against the models.

#pragma once

#include "extract/ProjectFiles.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"

namespace poolguard {

/// Without template arguments, inline namespaces and anonymous namespaces.
std::string getQualifiedName(const clang::NamedDecl *D);

class ModelMatcher {
public:
  explicit ModelMatcher(ProjectFiles &Files) : Files(Files), LibraryModels(Files.getModels()) {}

  ProjectFiles &getProjectFiles() const { return Files; }

  struct Description {
    /// For an inherited method, this is the name in the modelled class that it was reached through.
    llvm::StringRef Name;
    const FunctionModel *Model = nullptr;
  };
  Description describe(const clang::FunctionDecl *Function, const clang::CXXRecordDecl *Receiver);
  /// For a library's function object, such as a range algorithm, or a member that holds a callback.
  Description describeVariable(const clang::ValueDecl *Variable);
  /// For a call of a modelled function object, the description of that object.
  Description describeFunctionObjectCall(const clang::CallExpr *Call);
  /// The name of the modelled entry point that \p Method overrides; empty if there is none.
  llvm::StringRef findEntryPoint(const clang::CXXMethodDecl *Method);

  llvm::StringRef intern(llvm::StringRef Name) { return Names.insert(Name).first->getKey(); }

  /// Whether a modelled library declares it, so that its body is not to be read.
  bool isModelledLibraryDecl(const clang::Decl *D) {
    return isModelledLibraryDecl(D->getDeclContext(), D->getLocation());
  }
  bool isModelledLibraryDecl(const clang::DeclContext *Inside, clang::SourceLocation At);
  bool isSystem(const clang::Decl *D) const { return isSystem(D->getLocation()); }
  bool isSystem(clang::SourceLocation At) const { return Files.isSystem(At); }
  /// Returns true if \p Scope is in a modelled library's namespace, whichever file declares it.
  bool isLibraryNamespace(const clang::DeclContext *Scope) const;

  /// Whether a class template of the project wraps one pointer and has `operator->`, and is no
  /// iterator. It is treated as the library's smart pointers are.
  bool isUserDefinedPointer(const clang::CXXRecordDecl *Class);
  /// The model of exactly this class.
  const TypeModel *getOwnModel(const clang::CXXRecordDecl *Class);
  /// The model of the class, or of its nearest modelled base.
  const TypeModel *model(const clang::CXXRecordDecl *Class);
  bool is(clang::QualType Type, TypeKind Kind);

  /// What is left without references, pointers, arrays and holders such as smart pointers.
  clang::QualType stripIndirection(clang::QualType Type);
  /// The element type of a container or queue, or the type inside a holder; otherwise null.
  clang::QualType getElementType(clang::QualType Type);

  bool isCallable(clang::QualType Type);
  /// Whether it is a type that coroutines return.
  bool isCoroutineType(clang::QualType Type);
  bool isPointer(clang::QualType Type);
  /// Whether a class is a smart pointer that is copied and destroyed without regard to its type.
  bool sharesOwnership(const clang::CXXRecordDecl *Class);
  bool isPool(clang::QualType Type);
  bool isThreadOrPool(clang::QualType Type);
  bool isString(clang::QualType Type);
  /// Whether it is a container whose elements, or their members, can be run.
  bool holdsTasks(clang::QualType Type);

  /// Whether a call of it starts, waits for or blocks a thread.
  bool usesConcurrencyApi(const clang::FunctionDecl *Function,
                          const clang::CXXRecordDecl *Receiver);
  bool isConcurrencyFunctionObject(const clang::ValueDecl *Variable);
  /// Whether making an object of the class does, or calling one of its \p Usable methods.
  bool canDealWithThreads(const clang::CXXRecordDecl *Class,
                          llvm::function_ref<bool(llvm::StringRef Name)> Usable);

private:
  struct FileKind {
    bool IsSource = false, IsInProject = false, IsLibraryHeader = false;
  };

  llvm::SmallVector<std::string, 2> getSignatureNames(const clang::FunctionDecl *Function);
  Description lookUp(const clang::FunctionDecl *Function, const clang::CXXRecordDecl *Receiver);

  ProjectFiles &Files;
  const Models &LibraryModels;
  llvm::StringSet<> Names;
  llvm::DenseMap<std::pair<const void *, const void *>, Description> Descriptions;
  llvm::DenseMap<const clang::CXXRecordDecl *, const TypeModel *> TypeModels;
  llvm::DenseMap<const clang::CXXRecordDecl *, bool> Callables;
  llvm::DenseMap<clang::FileID, FileKind> FileKinds;
};

} // namespace poolguard
