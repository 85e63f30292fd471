// Compiles edited code, under the flags of each source file that reads it.

#pragma once

#include "collect/Collector.h"
#include "fixes/Fixes.h"
#include "frontend/Trace.h"
#include <set>

namespace poolguard {

class Verifier {
public:
  /// \p Whole has every unit of the project, even if only some are being fixed.
  Verifier(const Project &Whole, const CollectOptions &Asked);

  /// The first error that \p Fixes cause in \p Edited; empty if there is none.
  llvm::Expected<std::string> errorIn(SourceTree &Edited, llvm::ArrayRef<const Fix *> Fixes);
  /// From now on, units that read the fix's files may include what it needs.
  void accept(const Fix &Applied);
  /// Those units get the runtime's headers, whether or not the build provides them yet.
  std::vector<Unit> withRuntime(llvm::ArrayRef<Unit> Units) const;
  /// The build's targets that must be given a dependency, and the greatest that each needs.
  const std::map<std::string, Fix::Dependency> &lacking() const { return Lacking; }

private:
  std::set<const Unit *> readersOf(const Fix &Edits);
  void addRuntime(Unit &Source) const;

  const Project &Whole;
  CollectOptions Thorough;
  std::string RuntimeHeaders;
  /// One for each unit, once a header is edited.
  std::vector<Trace> Traces;
  llvm::StringSet<> UsingRuntime;
  std::map<std::string, Fix::Dependency> Lacking;
};

} // namespace poolguard
