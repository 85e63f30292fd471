#include "models/Models.h"
#include "models/ModelFile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using llvm::StringRef;

namespace poolguard {
namespace {

struct BuiltIn {
  StringRef Name, Text;
};
const BuiltIn BuiltIns[] = {
#include "BuiltInModels.inc"
};

constexpr size_t LargestModelFile = 4 << 20;

StringRef lastComponent(StringRef Name) {
  auto [Scope, Last] = Name.rsplit("::");
  return Last.empty() ? Scope : Last;
}

bool hasEntry(const llvm::StringMap<bool> &IsBuiltInByName, StringRef Name, bool IgnoreBuiltIn) {
  auto Entry = IsBuiltInByName.find(Name);
  return Entry != IsBuiltInByName.end() && !(IgnoreBuiltIn && Entry->second);
}

} // namespace

llvm::Expected<Models> Models::load(llvm::ArrayRef<std::string> Files) {
  Models All;
  // A project's files come first, so that they override the built-in ones.
  for (const std::string &Path : Files) {
    auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer)
      return llvm::createFileError(Path, Buffer.getError());
    if ((*Buffer)->getBufferSize() > LargestModelFile)
      return llvm::createStringError(Path + ": a model file may hold at most 4 MiB");
    if (llvm::Error Failure = All.add(Path, (*Buffer)->getBuffer(), /*BuiltIn=*/false))
      return Failure;
  }
  for (const BuiltIn &File : BuiltIns)
    if (llvm::Error Failure = All.add(File.Name, File.Text, /*BuiltIn=*/true))
      return Failure;
  return All;
}

llvm::Error Models::add(StringRef Name, StringRef Text, bool BuiltIn) {
  llvm::Expected<ModelFile> File = parseModelFile(Name, Text);
  if (!File)
    return File.takeError();
  Hash = (Hash * 31) + llvm::xxh3_64bits(Text);
  for (const std::string &Namespace : File->Namespaces)
    Namespaces.try_emplace(Namespace, BuiltIn);
  LoggingNamespaces.insert(File->LoggingNamespaces.begin(), File->LoggingNamespaces.end());
  for (const std::string &Directory : File->HeaderDirectories)
    HeaderDirectories.try_emplace(Directory, BuiltIn);
  llvm::append_range(SignatureHeaders, File->SignatureHeaders);
  llvm::append_range(Hints, File->Hints);
  for (const NamespaceAlias &Alias : File->Aliases)
    Aliases.emplace_back(Alias.From + "::", Alias.To + "::");

  auto Register = [&](StringRef QualifiedName, FunctionModel &Model) {
    QualifiedName.consume_front("::");
    Model.BuiltIn = BuiltIn;
    Functions[QualifiedName].push_back(&Model);
    Identifiers.insert(lastComponent(QualifiedName));
  };
  for (FunctionModel &Parsed : File->Functions) {
    FunctionModel &Model = FunctionStore.emplace_back(std::move(Parsed));
    for (StringRef FunctionName : Model.Names)
      Register(FunctionName, Model);
  }
  for (TypeModel &Parsed : File->Types) {
    TypeModel &Type = TypeStore.emplace_back(std::move(Parsed));
    for (StringRef TypeName : Type.Names) {
      TypeName.consume_front("::");
      Types.try_emplace(TypeName, &Type);
      Identifiers.insert(lastComponent(TypeName));
      for (FunctionModel &Method : Type.Methods)
        for (StringRef MethodName : Method.Names)
          Register((TypeName +
                    "::" + (MethodName == "constructor" ? lastComponent(TypeName) : MethodName))
                       .str(),
                   Method);
    }
  }
  return llvm::Error::success();
}

std::string Models::canonical(StringRef QualifiedName) const {
  if (size_t Signature = QualifiedName.find(")::");
      Signature != StringRef::npos && !QualifiedName.contains("operator()"))
    return QualifiedName.take_front(Signature + 1).str();
  for (const auto &[From, To] : Aliases)
    if (QualifiedName.consume_front(From))
      return To + QualifiedName.str();
  return QualifiedName.str();
}

llvm::ArrayRef<const FunctionModel *> Models::function(StringRef QualifiedName) const {
  auto Found = Functions.find(canonical(QualifiedName));
  if (Found == Functions.end())
    return {};
  return Found->second;
}

const TypeModel *Models::type(StringRef QualifiedName) const {
  return Types.lookup(canonical(QualifiedName));
}

bool Models::suggests(StringRef Identifier, Hint Meaning) const {
  return llvm::any_of(Hints, [&](const NameHint &Each) {
    if (Each.Means != Meaning)
      return false;
    std::string Rest = Identifier.lower();
    for (const std::string &Part : Each.Except)
      for (size_t At; !Part.empty() && (At = Rest.find(Part)) != std::string::npos;)
        Rest.erase(At, Part.size());
    return llvm::is_contained(Each.Names, Identifier) ||
           llvm::any_of(Each.Parts, [&](StringRef Part) { return StringRef(Rest).contains(Part); });
  });
}

bool Models::ownsNamespace(StringRef Outermost, bool InProjectFile) const {
  return hasEntry(Namespaces, Outermost, InProjectFile);
}

bool Models::ownsHeader(StringRef Path, bool InProjectFile) const {
  return hasEntry(HeaderDirectories, llvm::sys::path::filename(llvm::sys::path::parent_path(Path)),
                  InProjectFile);
}

} // namespace poolguard
