#include "Dialect/Transforms/CountReferences.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

static bool isBuffer(Value value) { return isa<MemRefType>(value.getType()); }

static bool takesReferences(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() || isa<scf::ForOp, scf::WhileOp>(op);
}

/// The last op of the value's own block that uses it, or holds an op that does.
static Operation *lastUser(Value value) {
  Operation *last = nullptr;
  for (Operation *nested : value.getUsers()) {
    Operation *user = value.getParentBlock()->findAncestorOpInBlock(*nested);
    if (!last || last->isBeforeInBlock(user))
      last = user;
  }
  return last;
}

namespace {

class Counter {
public:
  void count(Operation *scope) {
    // Everything is decided before anything is inserted, since what is inserted is a use too.
    scope->walk([&](Operation *op) {
      for (Region &region : op->getRegions())
        if (op != scope)
          llvm::for_each(region.getArguments(), [&](Value argument) { own(argument); });
      llvm::for_each(op->getResults(), [&](Value result) { own(result); });
    });
    scope->walk([&](Operation *op) {
      if (takesReferences(op))
        for (OpOperand &operand : op->getOpOperands())
          if (isBuffer(operand.get()) && !handedOver.contains(&operand))
            retains.emplace_back(operand.get(), op);
    });
    for (auto [buffer, before] : retains)
      Emitter(before).make<RetainOp>(buffer);
    for (auto [buffer, before] : releases)
      Emitter(before).make<ReleaseOp>(buffer);
  }

private:
  void own(Value value) {
    if (!isBuffer(value))
      return;
    Operation *definition = value.getDefiningOp();
    Operation *first = definition ? definition->getNextNode() : &value.getParentBlock()->front();
    bool isView = definition && definition->getNumRegions() == 0 && !isa<AllocOp>(definition);
    if (isView)
      retains.emplace_back(value, first);

    Operation *last = lastUser(value);
    if (!last) {
      releases.emplace_back(value, first);
      return;
    }
    bool usedInside = llvm::any_of(value.getUsers(),
                                   [&](Operation *user) { return last->isProperAncestor(user); });
    if (takesReferences(last) && !usedInside)
      handedOver.insert(&*llvm::find_if(
          last->getOpOperands(), [&](OpOperand &operand) { return operand.get() == value; }));
    else
      releases.emplace_back(value, last->getNextNode());
  }

  SmallVector<std::pair<Value, Operation *>> retains, releases;
  DenseSet<OpOperand *> handedOver;
};

} // namespace

void sarek::countReferences(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    countReferencesWithin(function);
}

void sarek::countReferencesWithin(Operation *scope) { Counter().count(scope); }
