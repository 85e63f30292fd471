// The tables are private, so this file alone is built with -fno-access-control.

#include "frontend/TypeTables.h"
#include "clang/Sema/Sema.h"

namespace poolguard {

void reserveTypeTables(clang::Sema &Analysis, uint64_t Bytes) {
  clang::ASTContext &Ast = Analysis.getASTContext();
  unsigned Few = std::min<uint64_t>(Bytes / 400, 1 << 16);
  auto Reserve = [](unsigned Count, auto &...Tables) { (Tables.reserve(Count), ...); };
  Reserve(8 * Few, Ast.FunctionProtoTypes);
  Reserve(4 * Few, Ast.SubstTemplateTypeParmTypes, Ast.TemplateTypeParmTypes);
  Reserve(2 * Few, Ast.LValueReferenceTypes);
  Reserve(Few, Ast.PointerTypes, Ast.RValueReferenceTypes, Ast.DependentNameTypes,
          Ast.TemplateSpecializationTypes, Ast.DeclarationNames.CXXConstructorNames,
          Ast.DeclarationNames.CXXDestructorNames, Analysis.SpecialMemberCache);
  Reserve(Few / 2, Ast.TypedefTypes, Ast.QualifiedTemplateNames, Ast.PackExpansionTypes);
}

} // namespace poolguard
