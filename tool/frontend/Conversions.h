#pragma once

#include "clang/AST/DeclTemplate.h"

namespace poolguard {

/// Returns true if a parameter of \p ParameterType accepts an argument of an unrelated type through
/// a converting constructor. A parameter whose type is deduced accepts none.
inline bool hasConvertingConstructor(clang::QualType ParameterType) {
  const clang::CXXRecordDecl *Class = ParameterType.getNonReferenceType()->getAsCXXRecordDecl();
  if (const auto *Instance = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(Class);
      Instance && !Instance->hasDefinition())
    Class = Instance->getSpecializedTemplate()->getTemplatedDecl();
  return Class && Class->hasDefinition() &&
         llvm::any_of(Class->getDefinition()->decls(), [](const clang::Decl *Member) {
           const auto *Constructor =
               dyn_cast_or_null<clang::CXXConstructorDecl>(Member->getAsFunction());
           return isa<clang::ConstructorUsingShadowDecl>(Member) ||
                  (Constructor && !Constructor->isCopyOrMoveConstructor() &&
                   Constructor->getNumParams() && Constructor->getMinRequiredArguments() <= 1 &&
                   !Constructor->isExplicit());
         });
}

} // namespace poolguard
