#include "Dialect/Transforms/Inline.h"

#include "Dialect/Builder/Emitter.h"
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
  SmallVector<func::CallOp> calls;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!isa<func::FuncOp>(function) || function.isPublic())
      function.walk([&](func::CallOp call) { calls.push_back(call); });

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
    func::CallOp call = calls.pop_back_val();
    Block &callee = symbols.lookup<func::FuncOp>(call.getCallee()).front();
    Emitter e(call);
    IRMapping mapping;
    call.replaceAllUsesWith(e.inlineBlock(callee, call.getOperands(), mapping));
    callee.walk([&](Operation *original) {
      ++inlinedOps;
      if (isa<func::CallOp>(original))
        calls.push_back(cast<func::CallOp>(mapping.lookup(original)));
      else if (isa<SharedOp>(original))
        keepOne(original, mapping.lookup(original));
    });
    if (inlinedOps > mostOps)
      return call.emitError() << "the program has more than " << mostOps
                              << " ops once its calls are inlined";
    call.erase();
  }
  eraseUnreachable(module);
  return success();
}
