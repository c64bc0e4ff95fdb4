#include "Dialect/Transforms/CountIterations.h"

#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

void sarek::countIterations(ModuleOp module) {
  module.walk([](scf::ForOp loop) {
    if (matchPattern(loop.getStep(), m_One()))
      return;
    Emitter e(loop);
    Scalar from = e(loop.getLowerBound()), to = e(loop.getUpperBound()), step = e(loop.getStep());
    Value runs = loop.getUnsignedCmp() ? from.isBelow(to) : from < to;
    Value count = e.select(runs, (to - from - 1).floorDiv(step) + 1, 0);
    loop.setLowerBound(e.constant(0, step.getType()));
    loop.setUpperBound(count);
    loop.setStep(e.constant(1, step.getType()));
    // Only a step of 1 or 2 can make a count too large for a signed number.
    loop.setUnsignedCmp(loop.getUnsignedCmp() || getConstantIntValue(Value(step)).value_or(1) <= 2);

    Value counter = loop.getInductionVar();
    auto uses = llvm::to_vector(llvm::make_pointer_range(counter.getUses()));
    e.setInsertionPointToStart(loop.getBody());
    Value original = from + e(counter) * step;
    for (OpOperand *use : uses)
      use->set(original);
  });
}
