// How the edits of several fixes go together.

#include "fixes/Fixes.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using llvm::StringRef;

namespace poolguard {
namespace {

/// Edits that only touch can be applied in either order, unless both start at one place.
bool collide(const Edit &A, const Edit &B) {
  return A.Path == B.Path && !(A.Shared && B.Shared) &&
         (A.Offset == B.Offset ||
          (A.Offset < B.Offset + B.Length && B.Offset < A.Offset + A.Length));
}

/// clang-tidy decides this only after a check has spoken, so any NOLINT nearby counts.
bool mayBeSuppressed(const Finding &Found, SourceReader Read) {
  StringRef Text = Read(*Found.At.File), Before = Text.take_front(Found.At.Offset);
  StringRef Earlier = Before.rsplit('\n').first.rsplit('\n').first;
  return Text.slice(Earlier == Before ? 0 : Earlier.size(), Text.find('\n', Found.At.Offset))
             .contains("NOLINT") ||
         Before.count("NOLINTBEGIN") > Before.count("NOLINTEND");
}

/// Moves the shared edits of one tier's fixes to the first fix with any in that file. Then one
/// edit adds them all, which tools that refuse two insertions at one place need.
void gatherShared(llvm::ArrayRef<Finding *> Tier, std::vector<Edit> &Added) {
  llvm::StringMap<Fix *> Carriers;
  for (Finding *Found : Tier) {
    Fix &Own = Found->Fixes.front();
    for (const Edit &Next : std::exchange(Own.Edits, {})) {
      // A filter may hide a finding in one file while those in another are fixed.
      if (!Next.Shared || Next.Path != Found->At.File->Path) {
        Own.Edits.push_back(Next);
      } else if (!llvm::is_contained(Added, Next)) {
        Added.push_back(Next);
        Carriers.try_emplace(Next.Path, &Own).first->second->Edits.push_back(Next);
      }
    }
  }
}

} // namespace

std::vector<Edit> coalesce(llvm::ArrayRef<Edit> Edits) {
  std::map<std::pair<StringRef, uint32_t>, std::vector<Edit>> ByPlace;
  for (const Edit &Next : Edits)
    if (std::vector<Edit> &Here = ByPlace[{Next.Path, Next.Offset}];
        !Next.Shared || !llvm::is_contained(Here, Next))
      Here.push_back(Next);

  std::vector<Edit> Merged;
  for (const auto &[Place, Here] : ByPlace) {
    std::set<StringRef> Includes;
    std::string Inserted;
    Edit Replacing{Place.first.str(), Place.second};
    for (const Edit &Part : Here) {
      if (Part.Shared)
        Includes.insert(Part.Text);
      else if (Part.Length == 0)
        Inserted += Part.Text;
      else
        Replacing = Part;
    }
    Replacing.Shared = Includes.size() == Here.size();
    Replacing.Text = llvm::join(Includes, "") + Inserted + Replacing.Text;
    Merged.push_back(std::move(Replacing));
  }
  return Merged;
}

bool EditSet::admits(const Fix &Next) const {
  return llvm::none_of(Next.Edits, [&](const Edit &New) {
    return llvm::any_of(Edits, [&](const Edit &Old) { return collide(New, Old); });
  });
}

void prepareForBatch(llvm::ArrayRef<Finding *> Findings, SourceReader Read) {
  // Where a pool's type and its thread names are mended by one fix, the former should show it.
  std::multimap<StringRef, Finding *> ByCheck;
  for (Finding *Found : Findings)
    ByCheck.emplace(Found->Check, Found);
  EditSet Taken;
  std::vector<Edit> Added;
  // Whoever applies the fixes on notes applies the safe ones too, so those come first.
  for (bool Suppressible : {false, true}) {
    for (bool Safe : {true, false}) {
      std::vector<Finding *> Tier;
      for (Finding &Found : llvm::make_pointee_range(llvm::make_second_range(ByCheck))) {
        if (Found.Fixes.empty() || Found.Fixes.front().Safe != Safe ||
            mayBeSuppressed(Found, Read) != Suppressible)
          continue;
        if (!Taken.admits(Found.Fixes.front())) {
          Found.Fixes.clear();
          continue;
        }
        // Given edits on two notes, clang-tidy applies neither.
        for (Fix &Alternative : llvm::drop_begin(Found.Fixes, Safe ? Found.Fixes.size() : 1))
          Alternative.Edits.clear();
        Taken.add(Found.Fixes.front());
        Tier.push_back(&Found);
      }
      if (!Suppressible)
        gatherShared(Tier, Added);
    }
  }
}

} // namespace poolguard
