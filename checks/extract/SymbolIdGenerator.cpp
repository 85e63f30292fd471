#include "extract/SymbolIdGenerator.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace poolguard {

uint64_t combineHashes(uint64_t A, uint64_t B) {
  const uint64_t Both[] = {A, B};
  // The top bit stays clear, away from the keys that DenseMap reserves.
  return llvm::xxh3_64bits(StringRef(reinterpret_cast<const char *>(Both), sizeof Both)) >> 1;
}

uint64_t combineHashes(uint64_t A, StringRef Text) {
  return combineHashes(A, llvm::xxh3_64bits(Text));
}

uint64_t SymbolIdGenerator::hashContents(FileID File) {
  auto [Entry, New] = Contents.try_emplace(File);
  if (New)
    Entry->second = llvm::xxh3_64bits(Sources.getBufferDataOrNone(File).value_or(""));
  return Entry->second;
}

uint64_t SymbolIdGenerator::fileOf(const Decl *D) {
  return Files.isSystem(D->getLocation()) ? 0 : hashContents(Files.getFileId(D->getLocation()));
}

SymbolId SymbolIdGenerator::of(const NamedDecl *D) {
  const auto *Class = dyn_cast<RecordDecl>(D);
  if (!Class)
    Class = dyn_cast<RecordDecl>(D->getDeclContext());
  if (const auto *Instance = dyn_cast_or_null<CXXRecordDecl>(Class))
    if (const CXXRecordDecl *Pattern = Instance->getTemplateInstantiationPattern())
      Class = Pattern;
  if (Class && Class->getDefinition())
    return combineHashes(hashSignature(D), fileOf(Class->getDefinition()));
  return combineHashes(hashSignature(D), isa<VarDecl>(D) ? fileOf(D->getCanonicalDecl()) : 0);
}

uint64_t SymbolIdGenerator::hashSignature(const Decl *D) {
  D = D->getCanonicalDecl();
  if (isa<TranslationUnitDecl>(D))
    return 0;
  if (auto LibraryModels = Spellings.find(D); LibraryModels != Spellings.end())
    return LibraryModels->second;
  Spellings[D] = 0; // A function's signature can name a class declared inside it.

  const DeclContext *Scope = D->getDeclContext()->getRedeclContext();
  uint64_t Hash = hashSignature(cast<Decl>(Scope));
  if (const auto *Named = dyn_cast<NamedDecl>(D)) {
    DeclarationName Name = Named->getDeclName();
    Hash = Name.isIdentifier()
               ? combineHashes(Hash, Named->getName())
               : combineHashes(Hash, (Name.getNameKind() << 8) | Name.getCXXOverloadedOperator());
    bool Unnamed = Name.isEmpty() && !isa<NamespaceDecl>(D);
    if (Unnamed || Scope->isFunctionOrMethod())
      Hash = combineHashes(combineHashes(Hash, fileOf(D)),
                           Sources.getFileOffset(Sources.getFileLoc(D->getLocation())));
    else if (Scope->isFileContext() && !isa<NamespaceDecl>(D) && !Named->isExternallyVisible())
      Hash = combineHashes(Hash, fileOf(D));
  }
  if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
    if (Function->isExternC() && Function->getIdentifier())
      return Spellings[D] = combineHashes(0, Function->getName());
    for (const ParmVarDecl *Parameter : Function->parameters())
      Hash = combineHashes(Hash, hashSignature(Parameter->getType().getUnqualifiedType()));
    if (const auto *Method = dyn_cast<CXXMethodDecl>(D))
      Hash = combineHashes(Hash, (Method->getRefQualifier() << 1) | Method->isConst());
    if (isa<CXXConversionDecl>(D))
      Hash = combineHashes(Hash, hashSignature(Function->getReturnType()));
    if (const TemplateArgumentList *Arguments = Function->getTemplateSpecializationArgs())
      Hash = combineHashes(Hash, hashSignature(Arguments->asArray()));
  } else if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D)) {
    Hash = combineHashes(Hash, hashSignature(Class->getTemplateArgs().asArray()));
  }
  return Spellings[D] = Hash;
}

uint64_t SymbolIdGenerator::hashSignature(QualType Type) {
  Type = Type.getCanonicalType();
  uint64_t Hash = (Type->getTypeClass() << 8) | Type.getCVRQualifiers();
  if (const TagDecl *Tag = Type->getAsTagDecl())
    return combineHashes(Hash, hashSignature(Tag));
  if (const auto *Builtin = Type->getAs<BuiltinType>())
    return combineHashes(Hash, Builtin->getKind());
  if (QualType Pointee = Type->getPointeeType(); !Pointee.isNull())
    return combineHashes(Hash, hashSignature(Pointee));
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return combineHashes(Hash, hashSignature(Array->getElementType()));
  if (const auto *Signature = Type->getAs<FunctionProtoType>()) {
    Hash = combineHashes(Hash, hashSignature(Signature->getReturnType()));
    for (QualType Parameter : Signature->param_types())
      Hash = combineHashes(Hash, hashSignature(Parameter));
  }
  return Hash;
}

uint64_t SymbolIdGenerator::hashSignature(ArrayRef<TemplateArgument> Arguments) {
  uint64_t Hash = Arguments.size();
  for (const TemplateArgument &Argument : Arguments) {
    switch (Argument.getKind()) {
    case TemplateArgument::Type:
      Hash = combineHashes(Hash, hashSignature(Argument.getAsType()));
      break;
    case TemplateArgument::Declaration:
      Hash = combineHashes(Hash, hashSignature(Argument.getAsDecl()));
      break;
    case TemplateArgument::Integral:
      Hash = combineHashes(Hash, Argument.getAsIntegral().getLimitedValue());
      break;
    case TemplateArgument::Pack:
      Hash = combineHashes(Hash, hashSignature(Argument.pack_elements()));
      break;
    case TemplateArgument::Template:
      if (const TemplateDecl *Template = Argument.getAsTemplate().getAsTemplateDecl())
        Hash = combineHashes(Hash, hashSignature(Template));
      break;
    default:
      break;
    }
  }
  return Hash;
}

} // namespace poolguard
