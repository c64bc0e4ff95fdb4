#include "Dialect/Transforms/Inline.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/Transforms/Derivatives/Expand.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace sarek;

static SmallVector<Operation *> usedBy(Operation *user, SymbolTable &symbols) {
  SmallVector<Operation *> used;
  for (SymbolTable::SymbolUse use :
       SymbolTable::getSymbolUses(user).value_or(SymbolTable::UseRange({})))
    if (Operation *symbol = symbols.lookup(use.getSymbolRef().getRootReference()))
      used.push_back(symbol);
  return used;
}

/// Erases what no public function can reach.
static void eraseUnreachable(ModuleOp module) {
  SymbolTable symbols(module);
  SetVector<Operation *> reached;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      reached.insert(function);
  for (unsigned next = 0; next < reached.size(); ++next)
    reached.insert_range(usedBy(reached[next], symbols));
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (!reached.contains(&op))
      op.erase();
}

void sarek::keepEntries(ModuleOp module, StringRef entry) {
  SymbolTable symbols(module);
  DenseSet<Operation *> called;
  for (Operation &caller : *module.getBody())
    for (Operation *callee : usedBy(&caller, symbols))
      if (callee != &caller)
        called.insert(callee);
  for (auto function : module.getOps<func::FuncOp>()) {
    bool isEntry = entry.empty() ? function.getName() == "main" ||
                                       (function.isPublic() && !called.contains(function))
                                 : function.getName() == entry;
    if (isEntry && !function.isExternal())
      function.setPublic();
    else
      function.setPrivate();
  }
  eraseUnreachable(module);
}

LogicalResult sarek::inlineCalls(ModuleOp module) {
  // A few lines of source can call each other into more code than any machine can compile.
  constexpr size_t mostOps = 2'000'000;
  size_t inlinedOps = 0;

  SymbolTable symbols(module);
  SmallVector<Operation *> calls;
  auto isCall = llvm::IsaPred<func::CallOp, JvpOp, VjpOp>;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!isa<func::FuncOp>(function) || function.isPublic())
      function.walk([&](Operation *op) { calls.append(isCall(op), op); });

  // A `sarek.shared` is one array for the block, however many calls reach it.
  DenseMap<std::pair<Operation *, Operation *>, Operation *> sharedArrays;
  auto keepOne = [&](Operation *original, Operation *copy) {
    auto caller = copy->getParentOfType<FunctionOpInterface>();
    auto [entry, isFirst] = sharedArrays.try_emplace({caller, original}, copy);
    if (isFirst)
      return copy->moveBefore(&caller.front(), caller.front().begin());
    copy->replaceAllUsesWith(entry->second);
    copy->erase();
  };

  while (!calls.empty()) {
    Operation *next = calls.pop_back_val();
    FailureOr<SmallVector<Operation *>> inner = expandDerivative(next, symbols);
    if (failed(inner))
      return failure();
    calls.append(*inner);
    if (!inner->empty())
      continue;

    auto call = cast<func::CallOp>(next);
    Block &callee = symbols.lookup<func::FuncOp>(call.getCallee()).front();
    Emitter e(call);
    IRMapping mapping;
    call.replaceAllUsesWith(e.inlineBlock(callee, call.getOperands(), mapping));
    callee.walk([&](Operation *original) {
      ++inlinedOps;
      if (isCall(original))
        calls.push_back(mapping.lookup(original));
      else if (isa<SharedOp>(original))
        keepOne(original, mapping.lookup(original));
    });
    if (inlinedOps > mostOps)
      return call.emitError() << "the program has more than " << mostOps
                              << " ops once its calls are inlined";
    call.erase();
  }
  for (Operation &function : *module.getBody())
    for (StringRef rule : {jvpRuleName, vjpRuleName})
      function.removeAttr(rule);
  eraseUnreachable(module);
  return success();
}
