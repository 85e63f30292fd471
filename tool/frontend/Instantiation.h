#pragma once

#include "frontend/UseGraph.h"
#include "clang/Sema/ExternalSemaSource.h"

namespace poolguard {

/// Puts off instantiating a modelled library's function template. No fact comes from its body, so
/// it matters only for what else it instantiates.
class Instantiation : public clang::ExternalSemaSource {
public:
  using PlaceTest = std::function<bool(clang::SourceLocation)>;

  /// Nothing is put off that code under test asks for, or that can get at such code.
  Instantiation(clang::Sema &Analysis, ModelMatcher &Known, const Vocabulary &Spelled,
                PlaceTest IsUnderTest)
      : Analysis(Analysis), Known(Known), Spelled(Spelled), IsUnderTest(std::move(IsUnderTest)) {}

  /// After the end of the unit, instantiates what was put off and could use a class or a method.
  void catchUpOn(const clang::Decl *Needed);

private:
  /// Sema calls this just before it performs the pending instantiations at the end of the unit.
  /// It does those that could lead to a function which extractFacts() would start from.
  void ReadPendingInstantiations(
      llvm::SmallVectorImpl<std::pair<clang::ValueDecl *, clang::SourceLocation>> &) override;
  void workThroughQueue(llvm::function_ref<bool(const clang::FunctionDecl *)> IsWanted);
  bool isOwnTemplate(const clang::Decl *D);
  bool isAlwaysRead(const clang::Decl *D);
  bool isConcurrencyRole(const clang::Decl *D);

  clang::Sema &Analysis;
  ModelMatcher &Known;
  const Vocabulary &Spelled;
  PlaceTest IsUnderTest;
  std::optional<UseGraph> Graph;
  llvm::DenseSet<const clang::Decl *> CaughtUp;
  std::deque<clang::Sema::PendingImplicitInstantiation> PutOff;
};

} // namespace poolguard
