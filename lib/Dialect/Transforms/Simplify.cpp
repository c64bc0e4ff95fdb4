#include "Dialect/Transforms/Simplify.h"

#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace sarek;

/// The canonicalisation patterns of the kinds of op under `root`. Gathering those of every loaded
/// op would take longer than applying them.
static FrozenRewritePatternSet patternsFor(Operation *root) {
  MLIRContext *context = root->getContext();
  SetVector<RegisteredOperationName> kinds;
  root->walk([&](Operation *op) { kinds.insert(*op->getRegisteredInfo()); });
  RewritePatternSet patterns(context);
  for (RegisteredOperationName kind : kinds)
    kind.getCanonicalizationPatterns(patterns, context);
  return patterns;
}

void sarek::simplify(Operation *root) {
  constexpr unsigned mostRounds = 4;
  FrozenRewritePatternSet patterns = patternsFor(root);
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  IRRewriter rewriter(root->getContext());
  bool merged = true;
  for (unsigned round = 0; merged && round < mostRounds; ++round) {
    // Not converging leaves IR that is correct, only less tidy.
    (void)applyPatternsGreedily(root, patterns, config);
    DominanceInfo dominance(root);
    merged = false;
    eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  }
}

/// Upstream calls these speculatable, but they may be safe only under the conditions around them.
static bool mayFault(Operation *op) {
  if (isa<arith::RemUIOp, arith::RemSIOp, arith::FloorDivSIOp>(op)) {
    APInt divisor;
    return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
           !divisor.isStrictlyPositive();
  }
  return isa<tensor::ExtractOp>(op);
}

void sarek::hoistInvariants(Operation *root) {
  root->walk([](Operation *op) {
    auto loop = op->getParentOfType<FusedOp>();
    // Float work stays with the device that the user chose, whose rounding may differ from the
    // host's.
    if (!loop || op->getNumRegions() != 0 || op->getNumResults() != 1 || !isPure(op) ||
        mayFault(op) || isa<SarekDialect>(op->getDialect()) ||
        isa<FloatType>(op->getResult(0).getType()))
      return;
    auto isOutside = [&](Value value) {
      return !loop->isAncestor(value.getParentRegion()->getParentOp());
    };
    for (; loop && llvm::all_of(op->getOperands(), isOutside);
         loop = loop->getParentOfType<FusedOp>())
      op->moveBefore(loop);
  });
}
