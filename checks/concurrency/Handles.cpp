#include "concurrency/Handles.h"
#include "analysis/summaries/Traversal.h"

namespace poolguard {
namespace {

/// Whether the handle that one call opens is given one kind of timeout.
class TimeoutSearch : ConcurrencyClient {
public:
  TimeoutSearch(ConcurrencyModel &Model, ProgramPoint Open, ProgramPoint Io,
                llvm::StringRef Timeout)
      : ConcurrencyClient(Model), Open(Open), Io(Io), Opener(*Linked.getModel(Open)),
        Timeout(Timeout) {
    if (!isReset())
      Handles.push_back(Values.resolveAccessPath(Open));
    // An accepted socket inherits the listener's timeouts.
    if (isReset() || Opener.Accepts)
      Handles.append(Values.getPointsToSetFromAnyCaller({Open.withNode(Linked.getSubject(Open))}));
  }

  bool mayHaveTimeout() {
    if (llvm::is_contained(Opener.Limits, Timeout) ||
        llvm::any_of(Opener.Unless,
                     [&](const ArgumentTest &Test) { return Values.maySatisfy(Open, Test); }))
      return true;
    // An option string that is not a constant may contain the timeout.
    if (const Node *Options = Linked.getValue(Open);
        Options && !Values.resolveAccessPath(Open.withNode(Options)).is(NodeKind::String))
      return true;
    for (ProgramPoint Caller : getCallChain(Open))
      if (getSiteIn(Caller.Context, Io) && (isReset() || !Open.Context->HasUnknownCaller) &&
          !Opener.Accepts)
        return maySetTimeoutIn(getEntriesBelow(Caller.Context));
    // The handle is stored, so any code that can reach it may set the timeout.
    if (SymbolId Class = Linked.getEnclosingSymbol(Open).ParentClass;
        !Linked.hasAllMethodDefinitions(Class) && (Class || !getSiteIn(Open.Context, Io)))
      return recordMissingDefinition(Io);
    IgnoresContext = true;
    auto Code = getEntriesBelow(nullptr);
    Code.push_back(Open.Context->getEntry());
    return maySetTimeoutIn(Code) ||
           llvm::any_of(Linked.getPossibleCalls(Role::SetTimeout), [&](const Node *Setter) {
             return !(Linked.getModel(Setter) && Linked.getModel(Setter)->Helps) &&
                    maySetTimeout(Values.getRootContext(Setter));
           });
  }

private:
  bool isReset() const { return !!Opener.Subject; }

  /// The functions on the way from \p Outermost to the IO call, some of which may be tasks.
  llvm::SmallVector<ProgramPoint, 4> getEntriesBelow(const CallContext *Outermost) const {
    llvm::SmallVector<ProgramPoint, 4> Entries;
    for (ProgramPoint Site : getCallChain(Io)) {
      Entries.push_back(Site.Context->getEntry());
      if (Site.Context == Outermost)
        break;
    }
    return Entries;
  }

  bool maySetTimeoutIn(llvm::ArrayRef<ProgramPoint> Code) const {
    EffectSet Relevant = EffectSet{Role::SetTimeout, Role::Open, Role::Io} |
                         CodeEffect::ExternalCall | CodeEffect::IndirectCall;
    return findReachable(Analyses, Code, Relevant,
                         [&](ProgramPoint Point) { return maySetTimeout(Point); });
  }

  bool isHandle(ProgramPoint Operand) const {
    return llvm::any_of(Values.getPointsToSetFromAnyCaller({Operand}),
                        [&](const AccessPath &Object) {
                          return llvm::any_of(Handles, [&](const AccessPath &Handle) {
                            return IgnoresContext ? Object.getLastField() == Handle.getLastField()
                                                  : Object == Handle;
                          });
                        });
  }

  bool maySetTimeout(ProgramPoint Operation) const {
    // A timeout that is named like a setting, and not with a plain word, can be set in a string.
    if (Operation->is(NodeKind::String))
      return Timeout.contains('_') &&
             llvm::StringRef(Linked.getSymbol(Operation).Name).contains(Timeout);
    if (!isCall(Operation))
      return false;
    auto SetsTimeout = [&](const FunctionModel &Callee) {
      return Callee.CallRole == Role::SetTimeout && llvm::is_contained(Callee.Limits, Timeout);
    };
    const FunctionModel *Callee = Linked.getModel(Operation);
    bool MaySet = false;
    if (Callee && SetsTimeout(*Callee)) {
      // A call that waits for the handle, with a timeout of its own, is passed the handle
      // indirectly.
      if (Callee->Helps)
        return true;
      MaySet = Values.getConstant(Operation.withNode(Linked.getValue(Operation))) != 0;
    } else {
      Callee = nullptr;
      MaySet = Values.maySelectModel(Operation, SetsTimeout) || Linked.isExternalCall(Operation) ||
               (Operation->is(NodeKind::IndirectCall) &&
                !Values.resolveCallTargets(Operation).Unresolved.empty());
    }
    auto IsHandle = [&](const Node &Operand) { return isHandle(Operation.withNode(&Operand)); };
    auto IsProvided = [&](llvm::StringRef Required) {
      return Required == Timeout || TimeoutSearch(Model, Open, Io, Required).mayHaveTimeout();
    };
    return MaySet && llvm::any_of(Operation->children(), IsHandle) &&
           (!isReset() || mayPrecede(Analyses, Open, Operation)) &&
           (!Callee || llvm::all_of(Callee->RequiredLimits, IsProvided));
  }

  ProgramPoint Open, Io;
  const FunctionModel &Opener;
  llvm::StringRef Timeout;
  AccessPaths Handles;
  bool IgnoresContext = false;
};

/// The call that resets the handle of \p Io on every path to it; otherwise absent.
ProgramPoint findDominatingReset(ConcurrencyModel &Model, ProgramPoint Io) {
  AccessPath Handle = Model.Values.resolveSubject(Io);
  for (ProgramPoint Site : getCallChain(Io))
    for (const Node *Call : Site->getFunctionBody()->getEvaluatedNodes())
      if (Model.Linked.hasRole(Call, Role::Open) && Model.Linked.getModel(Call)->Subject &&
          Model.Flow.dominates(Call, Site) &&
          Model.Values.resolveSubject(Site.withNode(Call)) == Handle)
        return Site.withNode(Call);
  return {};
}

} // namespace

ProgramPoint findOpenCall(ConcurrencyModel &Model, ProgramPoint Io) {
  ProgramPoint Open = findDominatingReset(Model, Io);
  if (Open)
    return Open;
  for (const AccessPath &Object :
       Model.Values.getPointsToSetFromAnyCaller({Io.withNode(Model.Linked.getSubject(Io))})) {
    if (Object.is(NodeKind::Integer))
      continue;
    auto Constructions = Model.Values.getConstructions(Object);
    ProgramPoint Origin = Constructions.size() == 1 ? Constructions.front() : Object.Root;
    if (!Model.Linked.hasRole(Origin, Role::Open) || (Open && Open != Origin))
      return {};
    Open = Origin;
  }
  return Open;
}

bool lacksLimit(ConcurrencyModel &Model, ProgramPoint Io, llvm::StringRef Limit) {
  if (!Model.Linked.getModel(Io)->NoTimedForm) {
    ProgramPoint Open = findOpenCall(Model, Io);
    return Open && !TimeoutSearch(Model, Open, Io, Limit).mayHaveTimeout();
  }
  // The call has no timeout wherever its handle was opened, but the handle may be known to be
  // ready.
  AccessPaths Handles =
      Model.Values.getPointsToSetFromAnyCaller({Io.withNode(Model.Linked.getSubject(Io))});
  Handles.push_back(Model.Values.resolveSubject(Io));
  auto IsBeforeIo = [&](const Node *Query) {
    return llvm::any_of(getCallChain(Io),
                        [&](const Node *Site) { return Model.Flow.mayPrecede(Query, Site); });
  };
  for (const AccessPath &Handle : Handles)
    for (Role Provider : {Role::SetTimeout, Role::Callback})
      for (const Node *Call : Model.getCallsOn(Handle, Provider))
        if (llvm::is_contained(Model.Linked.getModel(Call)->Limits, Limit) &&
            (!Model.Linked.getModel(Call)->Helps || IsBeforeIo(Call)))
          return false;
  return true;
}

} // namespace poolguard
