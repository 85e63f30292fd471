#include "frontend/Instantiation.h"

using namespace clang;

namespace poolguard {

static bool isDeclaredAt(const Decl *D, llvm::function_ref<bool(SourceLocation)> Matches) {
  return llvm::any_of(D->redecls(), [&](const Decl *Each) { return Matches(Each->getLocation()); });
}

bool Instantiation::isOwnTemplate(const Decl *D) {
  return isa<FunctionDecl, CXXRecordDecl>(D) && D->isTemplated() && !Known.isSystem(D) &&
         !Known.isModelledLibraryDecl(D);
}

/// The instances of a generic lambda, or of a template in a source file.
bool Instantiation::isAlwaysRead(const Decl *D) {
  if (!isa<FunctionDecl, CXXRecordDecl>(D) || !D->isTemplated())
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(D);
  return (Method && Method->getParent()->isGenericLambda() && !Known.isModelledLibraryDecl(D)) ||
         isDeclaredAt(
             D, [&](SourceLocation At) { return Known.getProjectFiles().isInSourceFile(At); });
}

/// Whether a header's template that uses it may come to deal with threads.
bool Instantiation::isConcurrencyRole(const Decl *D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(D))
    return Function->getIdentifier() && Known.usesConcurrencyApi(Function, nullptr);
  if (const auto *Variable = dyn_cast<VarDecl>(D))
    return Known.isConcurrencyFunctionObject(Variable);
  const auto *Template = dyn_cast<ClassTemplateDecl>(D);
  const auto *Class = Template ? Template->getTemplatedDecl() : dyn_cast<CXXRecordDecl>(D);
  return Class && Known.canDealWithThreads(Class, [&](StringRef Method) {
    return Method.starts_with("operator") || Spelled.OwnMembers.contains(Method);
  });
}

void Instantiation::ReadPendingInstantiations(
    SmallVectorImpl<std::pair<ValueDecl *, SourceLocation>> &) {
  Graph.emplace(Analysis.getASTContext(), Known, Spelled);
  UseGraph::Search AlwaysRead(*Graph, [this](const Decl *D) {
    return isAlwaysRead(D) || (isa<TagDecl>(D) && isDeclaredAt(D, IsUnderTest));
  });
  UseGraph::Search OwnTemplate(*Graph, [this](const Decl *D) { return isOwnTemplate(D); });
  UseGraph::Search Threads(*Graph, [this](const Decl *D) { return isConcurrencyRole(D); });
  workThroughQueue([&](const FunctionDecl *Function) {
    return AlwaysRead.from(Function) || (OwnTemplate.from(Function) && Threads.from(Function));
  });
}

void Instantiation::catchUpOn(const Decl *Needed) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Needed);
  if (Method && !Method->isVirtual() && !Vocabulary::has(Spelled.Members, *Method))
    return;
  const auto *Class = Method ? Method->getParent() : cast<CXXRecordDecl>(Needed);
  // A library calls the objects that it is given, and not their members.
  bool IsCalled = Method && Method->getOverloadedOperator() == OO_Call && !Method->isVirtual();
  if (!Graph || !CaughtUp.insert((IsCalled ? Needed : Class)->getCanonicalDecl()).second)
    return;
  // Another template names the class by its template, and not by this instance.
  const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
  auto IsClass = [&](const Decl *D) {
    const auto *Other = dyn_cast<CXXRecordDecl>(D);
    return declaresSameEntity(D, Class) || declaresSameEntity(D, Pattern) ||
           (IsCalled && Other && Other->hasDefinition() && Other->isDerivedFrom(Class));
  };
  UseGraph::Search Uses(*Graph, IsClass, [&](const Decl *D) {
    return IsCalled && !Known.isModelledLibraryDecl(D) && !isa<ClassTemplateSpecializationDecl>(D);
  });
  // Sema has let go of the file scope, which it needs to declare a built-in function.
  Analysis.TUScope = Analysis.getCurScope();
  Analysis.PendingInstantiations = std::exchange(PutOff, {});
  workThroughQueue([&](const FunctionDecl *Function) { return Uses.from(Function); });
  Analysis.PerformPendingInstantiations();
}

void Instantiation::workThroughQueue(llvm::function_ref<bool(const FunctionDecl *)> IsWanted) {
  std::deque<Sema::PendingImplicitInstantiation> Left;
  while (Analysis.DefineUsedVTables() || !Analysis.PendingInstantiations.empty())
    for (auto [Pending, At] : std::exchange(Analysis.PendingInstantiations, {})) {
      auto *Function = dyn_cast<FunctionDecl>(Pending);
      if (!Function || Function->isMultiVersion()) {
        Left.emplace_back(Pending, At);
      } else if (bool InFull = IsUnderTest(At);
                 InFull || !Known.isModelledLibraryDecl(Function) || IsWanted(Function)) {
        Analysis.InstantiateFunctionDefinition(At, Function, /*Recursive=*/InFull,
                                               /*DefinitionRequired=*/false, /*AtEndOfTU=*/true);
      } else {
        PutOff.emplace_back(Pending, At);
      }
    }
  Analysis.PendingInstantiations = std::move(Left);
  Analysis.UndefinedButUsed.remove_if(
      [&](const auto &Entry) { return Known.isModelledLibraryDecl(Entry.first); });
}

} // namespace poolguard
