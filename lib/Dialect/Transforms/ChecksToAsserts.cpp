#include "Dialect/Transforms/ChecksToAsserts.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "llvm/ADT/ScopedHashTable.h"

using namespace mlir;
using namespace sarek;

using Conditions = llvm::ScopedHashTable<Value, bool>;

static void dropRepeats(Block &block, Conditions &asserted) {
  Conditions::ScopeTy scope(asserted);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        dropRepeats(inner, asserted);
    auto assertion = dyn_cast<AssertOp>(op);
    if (assertion && asserted.count(assertion.getCondition()))
      assertion.erase();
    else if (assertion)
      asserted.insert(assertion.getCondition(), true);
  }
}

void sarek::checksToAsserts(ModuleOp module) {
  module.walk([](CheckOp check) {
    Emitter(check).make<AssertOp>(check.getCondition(), check.getMessage(), check.getDetails());
    check.replaceAllUsesWith(check.getValue());
    check.erase();
  });
  Conditions asserted;
  dropRepeats(*module.getBody(), asserted);
}
