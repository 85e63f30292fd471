// Lowers what a coroutine's promise and its awaiters do.

#include "extract/Lowering.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace poolguard {
namespace {

/// The method named \p Name that \p Code, which Clang has generated, calls; otherwise null.
const CXXMethodDecl *findCalledMethod(const Stmt *Code, StringRef Name) {
  if (!Code)
    return nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Code))
    if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee());
        Method && Method->getIdentifier() && Method->getName() == Name)
      return Method;
  for (const Stmt *Child : Code->children())
    if (const CXXMethodDecl *Method = findCalledMethod(Child, Name))
      return Method;
  return nullptr;
}

const CXXMethodDecl *getSuspendMethod(const CoroutineSuspendExpr *Suspension) {
  return findCalledMethod(Suspension->getSuspendExpr(), "await_suspend");
}

} // namespace

void Lowering::lowerCoroutinePrologue(const FunctionDecl *Function, size_t BodyIndex) {
  const auto *Coroutine = cast<CoroutineBodyStmt>(Function->getBody());
  Node &Body = Nodes[BodyIndex];
  Body.set(NodeFlag::Coroutine);
  if (Matcher.is(Function->getReturnType(), TypeKind::Coroutine)) {
    Body.set(NodeFlag::StartsSuspended);
    Body.set(NodeFlag::KeepsExecutor);
    return;
  }

  const CXXMethodDecl *Handler =
      findCalledMethod(Coroutine->getExceptionHandler(), "unhandled_exception");
  if (Handler && !Matcher.isModelledLibraryDecl(Handler))
    if (const auto *Statements = dyn_cast_or_null<CompoundStmt>(Handler->getBody()))
      Body.set(NodeFlag::DiscardsException, Statements->body_empty());

  const auto *Start = dyn_cast_or_null<Expr>(Coroutine->getInitSuspendStmt());
  const auto *Initial = Start ? dyn_cast<CoroutineSuspendExpr>(Start->IgnoreImplicit()) : nullptr;
  const CXXMethodDecl *Suspend = Initial ? getSuspendMethod(Initial) : nullptr;
  if (Suspend && !Matcher.isModelledLibraryDecl(Suspend))
    lowerSuspension(Initial);
  else if (Suspend)
    Body.set(NodeFlag::StartsSuspended, Suspend->getParent()->getName() == "suspend_always");
}

void Lowering::lowerSuspension(const CoroutineSuspendExpr *Suspension) {
  Parent Await = open(NodeKind::Await, Suspension, Symbols.addClassOf(Suspension->getType()));
  Await->set(NodeFlag::IsYield, isa<CoyieldExpr>(Suspension));
  // The awaiter of another coroutine only starts it, and is not read.
  const CXXMethodDecl *Suspend = getSuspendMethod(Suspension);
  if (isa<CoyieldExpr>(Suspension) || !Suspend || Matcher.isModelledLibraryDecl(Suspend) ||
      Matcher.isCoroutineType(Suspension->getOperand()->getType()))
    return lowerExpression(Suspension->getOperand());

  Require(Suspend);
  if (const CXXMethodDecl *Resume = findCalledMethod(Suspension->getResumeExpr(), "await_resume"))
    Require(Resume);
  Parent Call = open(NodeKind::Call, Suspension, Symbols.addFunction(Suspend));
  Call->set(NodeFlag::HasReceiver);
  lowerExpression(Suspension->getCommonExpr());
  Nodes[add(NodeKind::Continuation, Suspension)].set(NodeFlag::Callable);
}

} // namespace poolguard
