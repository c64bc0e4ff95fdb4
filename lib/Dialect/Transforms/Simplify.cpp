#include "Dialect/Transforms/Simplify.h"

#include "Dialect/Analysis/Uses.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace sarek;

static bool isUnsound(StringRef patternName) {
  static constexpr StringLiteral names[] = {
      // Takes an array that a loop carries to keep the static size that it starts with.
      "ForOpTensorCastFolder",
      // Mixes up the regions of an `scf.while` that passes on one result of an `scf.if` twice.
      "WhileMoveIfDown",
      // Round once where the program rounds twice.
      "TruncFSIToFPToSIToFP",
      "TruncFUIToFPToUIToFP",
  };
  return llvm::any_of(names, [&](StringRef name) { return patternName.ends_with(name); });
}

/// Upstream finds no iterations in a loop whose step, or the distance between whose bounds, has its
/// sign bit set.
static bool isMiscounted(scf::ForOp loop) {
  APInt from, to, step;
  if (matchPattern(loop.getStep(), m_ConstantInt(&step)) && step.isNegative())
    return true;
  return !loop.getUnsignedCmp() && matchPattern(loop.getLowerBound(), m_ConstantInt(&from)) &&
         matchPattern(loop.getUpperBound(), m_ConstantInt(&to)) && from.slt(to) &&
         (to - from).isNegative();
}

/// Whether folding constants into its sizes would undo `clarifySubviews`.
static bool keepsUnitDimension(memref::SubViewOp view) {
  return view.getType().getRank() < view.getSourceType().getRank() &&
         llvm::any_of(view.getSizes(), [](Value size) { return matchPattern(size, m_One()); });
}

namespace {

/// Applies a pattern to all ops but those that it would get wrong.
template <typename Op, bool (*IsExcluded)(Op)>
struct Unless : OpRewritePattern<Op> {
  explicit Unless(std::unique_ptr<RewritePattern> pattern)
      : OpRewritePattern<Op>(pattern->getContext()), pattern(std::move(pattern)) {}

  LogicalResult matchAndRewrite(Op op, PatternRewriter &rewriter) const override {
    return IsExcluded(op) ? failure() : pattern->matchAndRewrite(op, rewriter);
  }

  std::unique_ptr<RewritePattern> pattern;
};

} // namespace

/// The canonicalisation patterns of the kinds of op under `root`. Gathering those of every loaded
/// op would take longer than applying them.
static FrozenRewritePatternSet patternsFor(Operation *root) {
  MLIRContext *context = root->getContext();
  SetVector<RegisteredOperationName> kinds;
  root->walk([&](Operation *op) { kinds.insert(*op->getRegisteredInfo()); });
  RewritePatternSet patterns(context);
  for (RegisteredOperationName kind : kinds)
    kind.getCanonicalizationPatterns(patterns, context);
  llvm::erase_if(patterns.getNativePatterns(),
                 [](const auto &pattern) { return isUnsound(pattern->getDebugName()); });
  for (std::unique_ptr<RewritePattern> &pattern : patterns.getNativePatterns())
    if (pattern->getDebugName().ends_with("SimplifyTrivialLoops"))
      pattern = std::make_unique<Unless<scf::ForOp, isMiscounted>>(std::move(pattern));
    else if (pattern->getRootKind() ==
             OperationName(memref::SubViewOp::getOperationName(), context))
      pattern = std::make_unique<Unless<memref::SubViewOp, keepsUnitDimension>>(std::move(pattern));
  return patterns;
}

/// Upstream hashes an op without its regions, and so would compare each loop with every other of
/// its size. While it works, each loop carries a hash of the values that it uses.
///
/// Empty arrays stay apart, since sharing one would have it copied at the first write.
static bool mergeEqualOps(Operation *root) {
  IRRewriter rewriter(root->getContext());
  StringAttr name = rewriter.getStringAttr("sarek.uses");
  DenseMap<Block *, unsigned> empties;
  root->walk([&](FusedOp loop) {
    llvm::hash_code hash = llvm::hash_combine_range(valuesUsedBy(loop));
    if (loop->hasAttr(unspecifiedName)) {
      hash = llvm::hash_combine(hash, ++empties[loop->getBlock()]);
      for (Operation *around = loop; around != root; around = around->getParentOp())
        hash = llvm::hash_combine(hash, around->getName());
    }
    loop->setAttr(name, rewriter.getIndexAttr(static_cast<int64_t>(hash)));
  });
  DominanceInfo dominance(root);
  bool merged = false;
  eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  root->walk([&](FusedOp loop) { loop->removeAttr(name); });
  return merged;
}

/// Takes each size that is handed along a chain of updates or branches from the chain's start.
/// Upstream's patterns move every use back one link at a time, which takes quadratic time.
static void shortenChains(Operation *root) {
  DenseMap<Value, Value> starts;
  auto startOf = [&](Value array) { return starts.lookup_or(array, array); };
  root->walk([&](Operation *op) {
    if (auto insert = dyn_cast<tensor::InsertOp>(op)) {
      Value start = startOf(insert.getDest());
      starts[insert] = start;
    } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
      dim.getSourceMutable().set(startOf(dim.getSource()));
    } else if (auto branch = dyn_cast<scf::IfOp>(op); branch && op->getNumResults() != 0) {
      for (auto [result, one, other] : llvm::zip(op->getResults(), branch.thenYield().getResults(),
                                                 branch.elseYield().getResults()))
        if (one == other)
          result.replaceAllUsesWith(one);
    }
  });
}

static void simplifyWith(const FrozenRewritePatternSet &patterns, Operation *root) {
  constexpr unsigned mostRounds = 4;
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  bool merged = true;
  for (unsigned round = 0; merged && round < mostRounds; ++round) {
    // Not converging leaves IR that is correct, only less tidy.
    (void)applyPatternsGreedily(root, patterns, config);
    merged = mergeEqualOps(root);
  }
}

void sarek::simplify(Operation *root) {
  shortenChains(root);
  FrozenRewritePatternSet patterns = patternsFor(root);
  auto module = dyn_cast<ModuleOp>(root);
  if (!module)
    return simplifyWith(patterns, root);
  // One at a time, so that a function that needs many sweeps does not cause as many of the others.
  for (Operation &function : module)
    simplifyWith(patterns, &function);
}

/// Upstream calls these speculatable, but they may be safe only under the conditions around them.
static bool mayFault(Operation *op) {
  if (isa<arith::RemUIOp, arith::RemSIOp, arith::FloorDivSIOp>(op)) {
    APInt divisor;
    return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
           !divisor.isStrictlyPositive();
  }
  return isa<tensor::ExtractOp, tensor::InsertOp>(op);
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
