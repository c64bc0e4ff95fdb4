#include "Dialect/Transforms/CountReferences.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

static bool isBuffer(Value value) { return isa<MemRefType>(value.getType()); }

static bool takesReferences(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() || isa<scf::ForOp, scf::WhileOp, TakeOp>(op);
}

static bool runsOneRegion(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp>(op) &&
         llvm::none_of(op->getRegions(), std::mem_fn(&Region::empty));
}

/// The ops in `block`, at any depth, that need the memory of `buffer`.
static SmallVector<Operation *> usersIn(Block &block, Value buffer) {
  return llvm::filter_to_vector(buffer.getUsers(), [&](Operation *user) {
    return !isa<memref::DimOp>(user) && block.findAncestorOpInBlock(*user);
  });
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
    bool isView =
        definition && definition->getNumRegions() == 0 && !isa<AllocOp, TakeOp>(definition);
    if (isView)
      retains.emplace_back(value, first);
    giveUp(value, first);
  }

  /// Gets rid of the reference that is held from `first` on, as early as it can.
  void giveUp(Value buffer, Operation *first) {
    Block &block = *first->getBlock();
    SmallVector<Operation *> users = usersIn(block, buffer);
    Operation *last = nullptr;
    for (Operation *nested : users)
      if (Operation *user = block.findAncestorOpInBlock(*nested);
          !last || last->isBeforeInBlock(user))
        last = user;
    if (!last) {
      releases.emplace_back(buffer, first);
      return;
    }

    bool usedInside =
        llvm::any_of(users, [&](Operation *user) { return last->isProperAncestor(user); });
    if (runsOneRegion(last))
      for (Region &branch : last->getRegions())
        giveUp(buffer, &branch.front().front());
    else if (takesReferences(last) && !usedInside)
      handedOver.insert(&*llvm::find_if(
          last->getOpOperands(), [&](OpOperand &operand) { return operand.get() == buffer; }));
    else
      releases.emplace_back(buffer, last->getNextNode());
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
