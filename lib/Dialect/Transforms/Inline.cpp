#include "Dialect/Transforms/Inline.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/Transforms/Derivatives/Expand.h"
#include "Dialect/Transforms/VerifyLimits.h"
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

static bool isCall(Operation *op) { return isa<func::CallOp, JvpOp, VjpOp>(op); }

static LogicalResult verifyOpCount(Operation *call, size_t ops) {
  if (ops <= opLimit)
    return success();
  return call->emitError() << "the program has more than " << opLimit
                           << " ops once its calls are inlined";
}

namespace {

/// Finds what each function would grow to, in time that is linear in the source.
class GrowthVerifier {
public:
  explicit GrowthVerifier(SymbolTable &symbols) : symbols(symbols) {}

  LogicalResult verify(ModuleOp module) {
    // Each function, and whether those that it calls have been measured.
    SmallVector<std::pair<Operation *, bool>> pending;
    for (Operation &function : *module.getBody())
      pending.emplace_back(&function, false);
    while (!pending.empty()) {
      auto [function, isReady] = pending.pop_back_val();
      if (isReady) {
        Extent extent;
        if (failed(measure(function, 0, extent)))
          return failure();
        extents[function] = extent;
      } else if (extents.try_emplace(function).second) {
        pending.emplace_back(function, true);
        for (Operation *callee : usedBy(function, symbols))
          pending.emplace_back(callee, false);
      }
    }
    return success();
  }

private:
  struct Extent {
    size_t ops = 0;
    /// Of the regions within the function's body.
    unsigned depth = 0;
  };

  LogicalResult measure(Operation *parent, unsigned depth, Extent &extent) {
    for (Region &region : parent->getRegions())
      for (Operation &op : region.getOps()) {
        Extent callee = isCall(&op) ? extents.lookup(calleeOf(op)) : Extent();
        extent = {extent.ops + 1 + callee.ops, std::max(extent.depth, depth + callee.depth)};
        if (isCall(&op) && failed(verifyOpCount(&op, extent.ops)))
          return failure();
        if (isCall(&op) && depth + callee.depth > nestingLimit)
          return op.emitError() << "nesting is deeper than the limit of " << nestingLimit
                                << " once calls are inlined";
        if (failed(measure(&op, depth + 1, extent)))
          return failure();
      }
    return success();
  }

  Operation *calleeOf(Operation &call) const {
    return symbols.lookup(call.getAttrOfType<FlatSymbolRefAttr>("callee").getAttr());
  }

  SymbolTable &symbols;
  DenseMap<Operation *, Extent> extents;
};

} // namespace

LogicalResult sarek::inlineCalls(ModuleOp module) {
  SymbolTable symbols(module);
  if (failed(GrowthVerifier(symbols).verify(module)))
    return failure();
  // The rules of derivatives add calls that could not be measured.
  size_t inlinedOps = 0;

  SmallVector<Operation *> calls;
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
    if (failed(verifyOpCount(call, inlinedOps)))
      return failure();
    call.erase();
  }
  for (Operation &function : *module.getBody())
    for (StringRef rule : {jvpRuleName, vjpRuleName})
      function.removeAttr(rule);
  eraseUnreachable(module);
  return success();
}
