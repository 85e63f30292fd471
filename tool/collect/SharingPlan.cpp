#include "collect/SharingPlan.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace poolguard {

/// Below this much saved text, a step costs more than it saves.
constexpr uint64_t LeastSaving = 16 << 10;
constexpr size_t CandidatesWeighed = 64;
/// A lent header makes every fork a little dearer.
constexpr size_t MostUnitsPerTaker = 16;

SharingPlan::SharingPlan(ArrayRef<Trace> Traces, Caution Keeps, unsigned Jobs)
    : Keeps(Keeps), Jobs(Jobs) {
  for (const Trace &Unit : Traces)
    for (const TracedFile &Each : Unit.Files) {
      auto [Entry, IsNew] = Numbers.try_emplace({Each.Id, Each.Variant}, Files.size());
      if (IsNew) {
        Variants[Each.Id].push_back(Files.size());
        Files.push_back({.Bytes = Each.Bytes});
      }
      Files[Entry->second].IsStandard |= Each.Standard;
      if (Files[Entry->second].Operand.empty())
        Files[Entry->second].Operand = Each.Operand;
    }
  for (const Trace &Unit : Traces)
    Units.push_back(study(Unit));
}

SharingPlan::UnitHeaders SharingPlan::study(const Trace &Unit) {
  std::vector<unsigned> Number;
  DenseMap<uint64_t, unsigned> Local;
  for (const TracedFile &Each : Unit.Files) {
    Local[Each.Id] = Number.size();
    Number.push_back(Numbers.lookup({Each.Id, Each.Variant}));
  }
  auto InnerFirst = to_vector(seq<unsigned>(Unit.Files.size()));
  std::ranges::sort(InnerFirst, {}, [&](unsigned Each) { return Unit.Files[Each].Left; });
  std::vector<BitVector> Closures(Unit.Files.size(), BitVector(Files.size()));
  // The second pass completes headers that include each other.
  for (int Pass = 0; Pass < 2; ++Pass)
    for (unsigned Each : InnerFirst) {
      Closures[Each].set(Number[Each]);
      for (uint32_t Included : Unit.Files[Each].Includes)
        Closures[Each] |= Closures[Included];
    }

  DenseMap<uint64_t, SmallVector<const MacroEvent *, 2>> History;
  for (const MacroEvent &Event : Unit.Macros)
    History[Event.Name].push_back(&Event);
  DenseSet<std::pair<unsigned, unsigned>> FirstThenSecond;
  for (const Mention &Each : Unit.Mentions) {
    unsigned User = Local.lookup(Each.FileId);
    ArrayRef<const MacroEvent *> Events = History[Each.Name];
    auto IsEarlier = [&](const MacroEvent *Event) { return Event->Time < Unit.Files[User].Left; };
    // Which system header defines a macro is of no account, if the user includes one that does.
    bool IsSupplied = any_of(Events, [&](const MacroEvent *Event) {
      return Unit.Files[Event->File].System && Closures[User][Number[Event->File]];
    });
    for (const MacroEvent *Event : Events)
      if (!Closures[User][Number[Event->File]] && !(IsSupplied && Unit.Files[Event->File].System))
        FirstThenSecond.insert(IsEarlier(Event) ? std::pair(Event->File, User)
                                                : std::pair(User, Event->File));
  }
  // A file that looks for a macro before including its definition must not find it there already.
  for (const Mention &Each : Unit.Absences) {
    unsigned User = Local.lookup(Each.FileId);
    for (const MacroEvent *Event : History.lookup(Each.Name))
      if (Event->File != User && Event->Time > Unit.Files[User].Entered)
        FirstThenSecond.insert({User, Event->File});
  }

  auto Barriers = to_vector(make_filter_range(InnerFirst, [&](unsigned Each) {
    return (Keeps.ReplacedFiles && Unit.Files[Each].Replaced) ||
           (Keeps.ProjectFiles && !Unit.Files[Each].System);
  }));
  UnitHeaders Result;
  Result.Movable.resize(Files.size());
  Result.Refused.resize(Files.size());
  for (auto [First, Second] : FirstThenSecond)
    Result.Orders.emplace_back(Number[First], Number[Second]);
  for (unsigned Each : InnerFirst) {
    unsigned Header = Number[Each];
    for (unsigned Variant : Variants[Unit.Files[Each].Id])
      Result.Refused[Variant] = Variant != Header || Unit.Files[Each].InPlaceOnly;
    if (Files[Header].Operand.empty() || Unit.Files[Each].InPlaceOnly)
      continue;
    Result.Order.push_back(Header);
    Result.Movable.set(Header);
    Result.Wanted |= Closures[Each];
    const TracedFile &Moved = Unit.Files[Each];
    for (auto [First, Second] : FirstThenSecond) {
      // Read by itself, a header that includes both might take them the other way round.
      bool IsBrought = Closures[Each][Number[First]] && Unit.Files[First].Left > Moved.Entered;
      // One that comes later bears only on a second reading of the other.
      if (Closures[Each][Number[Second]] && !IsBrought && Unit.Files[First].Entered < Moved.Left)
        Result.Prerequisites[Header].emplace_back(Number[First], Number[Second]);
    }
    for (unsigned Barrier : Barriers)
      if (Unit.Files[Barrier].Left < Moved.Entered &&
          (!Moved.System || Unit.Files[Barrier].Replaced))
        Result.Prerequisites[Header].emplace_back(Number[Barrier], Header);
    if (Files[Header].Closure.empty())
      Files[Header].Closure = Closures[Each];
  }
  return Result;
}

bool SharingPlan::UnitHeaders::canRead(unsigned Header, const BitVector &Read) const {
  if (!Movable[Header] || Read[Header])
    return false;
  auto Needed = Prerequisites.find(Header);
  return Needed == Prerequisites.end() || all_of(Needed->second, [&](auto Order) {
           return Read[Order.first] || Read[Order.second];
         });
}

SharingPlan::Group SharingPlan::everything() const {
  auto All = seq<unsigned>(Units.size());
  return {{All.begin(), All.end()}, BitVector(Files.size())};
}

uint64_t SharingPlan::unreadBytes(BitVector Which, const BitVector &Read) const {
  uint64_t Bytes = 0;
  for (unsigned Each : Which.reset(Read).set_bits())
    Bytes += Files[Each].Bytes;
  return Bytes;
}

/// A header parts a group into the units that take it and the rest. It saves reading its own text
/// for each taker, but whatever else both parts want must then be read twice.
std::optional<unsigned> SharingPlan::bestHeader(const Group &From) const {
  std::vector<unsigned> Takers(Files.size());
  for (unsigned Unit : From.Units)
    for (unsigned Header : Units[Unit].Order)
      Takers[Header] += !Files[Header].IsBanned && Units[Unit].canRead(Header, From.Read);
  std::vector<std::pair<uint64_t, unsigned>> BySaving;
  for (auto [Header, Count] : enumerate(Takers))
    if (uint64_t Saving =
            Count > 1 ? (Count - 1) * unreadBytes(Files[Header].Closure, From.Read) : 0;
        Saving >= LeastSaving)
      BySaving.emplace_back(Saving, Header);
  sort(BySaving, std::greater<>());

  std::optional<unsigned> Best;
  double BestRatio = 0;
  for (auto [Saving, Header] : ArrayRef(BySaving).take_front(CandidatesWeighed)) {
    BitVector Inside(Files.size()), Outside(Files.size());
    for (unsigned Unit : From.Units)
      (Units[Unit].canRead(Header, From.Read) ? Inside : Outside) |= Units[Unit].Wanted;
    uint64_t Loss = unreadBytes(Inside &= Outside, From.Read);
    if (double Ratio = static_cast<double>(Saving) / static_cast<double>(Loss + 1);
        Ratio > BestRatio)
      std::tie(Best, BestRatio) = std::pair(Header, Ratio);
  }
  return Best;
}

std::optional<SharingPlan::Step> SharingPlan::split(Group &From) const {
  std::optional<unsigned> Best = bestHeader(From);
  if (!Best)
    return std::nullopt;

  Step Next{.Result = {.Read = From.Read}};
  erase_if(From.Units, [&](unsigned Unit) {
    bool Takes = Units[Unit].canRead(*Best, From.Read);
    if (Takes)
      Next.Result.Units.push_back(Unit);
    return Takes;
  });
  BitVector &Read = Next.Result.Read;
  for (unsigned Header : Units[Next.Result.Units.front()].Order)
    if (!Files[Header].IsBanned && all_of(Next.Result.Units, [&](unsigned Unit) {
          return Units[Unit].canRead(Header, Read);
        })) {
      Next.Headers.push_back({Header, Next.Result.Units.front()});
      Read |= Files[Header].Closure;
    }
  if (!Keeps.ReplacedFiles && !Keeps.ProjectFiles)
    lend(Next);
  return Next;
}

/// Files include the standard headers in every combination, so a tree would read each many times.
void SharingPlan::lend(Step &Next) const {
  BitVector &Read = Next.Result.Read;
  BitVector Refused(Files.size());
  MapVector<unsigned, SmallVector<unsigned>> Takers;
  for (unsigned Unit : Next.Result.Units) {
    Refused |= Units[Unit].Refused;
    for (auto [First, Second] : Units[Unit].Orders)
      if (!Read[First])
        Refused.set(Second);
    for (unsigned Header : Units[Unit].Order)
      if (Files[Header].IsStandard && !Files[Header].IsBanned)
        Takers[Header].push_back(Unit);
  }
  Refused.reset(Read);
  // With jobs to spare, the takers would read it side by side in the time that it takes here.
  size_t Enough = std::max<size_t>({2, Jobs, Next.Result.Units.size() / MostUnitsPerTaker});
  for (const auto &[Header, Which] : Takers)
    if (Which.size() >= Enough && !Read[Header] && !Refused.anyCommon(Files[Header].Closure)) {
      Next.Headers.push_back({Header, Which.front()});
      Next.Lends = true;
      Read |= Files[Header].Closure;
    }
}

} // namespace poolguard
