#include "Conversion/Switches.h"

#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace sarek;

void sarek::expandSwitches(Operation *root) {
  root->walk([](scf::IndexSwitchOp choice) {
    Emitter e(choice);
    Values results;
    for (Type type : choice.getResultTypes())
      results.push_back(isa<MemRefType>(type) ? e.fold<ub::PoisonOp>(type) : e.constant(0, type));
    auto runIf = [&](Value condition, Region &region) {
      results = e.choose(
          condition, [&] { return e.inlineBlock(region.front(), {}); }, [&] { return results; });
    };
    Scalar matched = e.constant(0, e.getI1Type());
    for (auto [label, region] : llvm::zip(choice.getCases(), choice.getCaseRegions())) {
      Scalar matches = e(choice.getArg()).eq(label);
      runIf(matches, region);
      matched = matched | matches;
    }
    runIf(~matched, choice.getDefaultRegion());
    choice.replaceAllUsesWith(results);
    choice.erase();
  });
}
