#include "Dialect/Transforms/ChecksToAsserts.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/NestOps.h"
#include "llvm/ADT/ScopedHashTable.h"

using namespace mlir;
using namespace sarek;

using Conditions = llvm::ScopedHashTable<Value, bool>;

static void dropRepeats(Block &block, Conditions &asserted) {
  Conditions::ScopeTy scope(asserted);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    // An operator also runs apart from the body around it.
    Conditions none;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        dropRepeats(inner, isa<PrefixOp, TotalOp, EmitOp>(op) ? none : asserted);
    auto assertion = dyn_cast<AssertOp>(op);
    if (assertion && asserted.count(assertion.getCondition()))
      assertion.erase();
    else if (assertion)
      asserted.insert(assertion.getCondition(), true);
  }
}

/// A schedule may combine neutral values in a loop that has no points, where nothing may fail.
static void skipWithoutPoints(Operation *collective) {
  Block &body = collective->getRegion(0).front();
  auto work = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  Emitter e(collective->getParentOp());
  Value isEmpty = e.product(collective->getParentOp()->getOperands()).eq(0);
  Operation *yield = body.getTerminator();
  e.setInsertionPoint(yield);
  yield->setOperands(e.choose(
      isEmpty, [&] { return concatenate(body.getArguments().take_front(yield->getNumOperands())); },
      [&] {
        for (Operation *op : work)
          op->moveBefore(e.getInsertionBlock(), e.getInsertionPoint());
        return concatenate(yield->getOperands());
      }));
}

void sarek::checksToAsserts(ModuleOp module) {
  module.walk([](CheckOp check) {
    Emitter(check).make<AssertOp>(check.getCondition(), check.getMessage(), check.getDetails());
    check.replaceAllUsesWith(check.getValue());
    check.erase();
  });
  Conditions asserted;
  dropRepeats(*module.getBody(), asserted);
  module.walk([](Operation *op) {
    if (isa<PrefixOp, TotalOp, EmitOp>(op) && holds<AssertOp>(op) &&
        llvm::all_of(op->getRegion(0).getArgumentTypes(), isScalar))
      skipWithoutPoints(op);
  });
}
