#include "Dialect/Transforms/Simplify.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/CheckOps.h"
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
/// sign bit set. And it would erase an empty loop together with the check of its step.
static bool isMiscounted(scf::ForOp loop) {
  APInt from, to, step;
  if (loop.getStep().getDefiningOp<CheckOp>() ||
      (matchPattern(loop.getStep(), m_ConstantInt(&step)) && step.isNegative()))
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

/// What must be the same in two ops, besides all that upstream compares, for them to merge.
static std::optional<llvm::hash_code> distinction(Operation *op, Operation *root,
                                                  DenseMap<Block *, unsigned> &empties) {
  // An operator also runs apart from the body around it, so it cannot share a value with that.
  unsigned operators = 0;
  for (Operation *around = op->getParentOp(); around; around = around->getParentOp())
    operators += isa<PrefixOp, TotalOp, EmitOp>(around);
  if (!isa<FusedOp>(op))
    return operators == 0 ? std::nullopt : std::optional(llvm::hash_value(operators));

  // Upstream hashes an op without its regions, and would compare each loop with all of its size.
  llvm::hash_code hash = llvm::hash_combine(operators, llvm::hash_combine_range(valuesUsedBy(op)));
  // An empty array that was shared would be copied at the first write.
  if (op->hasAttr(unspecifiedName)) {
    hash = llvm::hash_combine(hash, ++empties[op->getBlock()]);
    for (Operation *around = op; around != root; around = around->getParentOp())
      hash = llvm::hash_combine(hash, around->getName());
  }
  return hash;
}

static bool mergeEqualOps(Operation *root) {
  IRRewriter rewriter(root->getContext());
  StringAttr name = rewriter.getStringAttr("sarek.distinction");
  DenseMap<Block *, unsigned> empties;
  root->walk([&](Operation *op) {
    if (std::optional<llvm::hash_code> hash = distinction(op, root, empties))
      op->setDiscardableAttr(name, rewriter.getIndexAttr(static_cast<int64_t>(*hash)));
  });
  DominanceInfo dominance(root);
  bool merged = false;
  eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  root->walk([&](Operation *op) { op->removeDiscardableAttr(name); });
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

/// After each change, upstream visits all the ops around it again, and looks through their bodies.
/// So the bulk of the changes to a long block are made with those ops out of its sight.
static void simplifyLongBlocks(const FrozenRewritePatternSet &patterns, Operation *root) {
  constexpr unsigned longest = 2000;
  root->walk([&](Block *block) {
    if (block->getParentOp() == root || llvm::hasNItemsOrLess(*block, longest))
      return;
    auto ops = llvm::to_vector(llvm::make_pointer_range(llvm::reverse(*block)));
    (void)applyOpPatternsGreedily(ops, patterns,
                                  GreedyRewriteConfig().setScope(block->getParent()));
  });
}

static void simplifyWith(const FrozenRewritePatternSet &patterns, Operation *root) {
  constexpr unsigned mostRounds = 4;
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  bool merged = true;
  for (unsigned round = 0; merged && round < mostRounds; ++round) {
    simplifyLongBlocks(patterns, root);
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
  if (auto cast = dyn_cast<tensor::CastOp>(op))
    return !tensor::preservesStaticInformation(cast.getType(), cast.getSource().getType());
  if (auto cast = dyn_cast<memref::CastOp>(op))
    return !memref::CastOp::canFoldIntoConsumerOp(cast);
  return isa<tensor::ExtractOp, tensor::InsertOp>(op);
}

void sarek::hoistInvariants(Operation *root) {
  root->walk([](Operation *op) {
    auto loop = op->getParentOfType<FusedOp>();
    // Float work stays with the device that the user chose, whose rounding may differ from the
    // host's.
    if (!loop || op->getNumRegions() != 0 || op->getNumResults() == 0 || !isPure(op) ||
        mayFault(op) || isa<SarekDialect>(op->getDialect()) ||
        isa<FloatType>(op->getResult(0).getType()))
      return;
    auto isOutside = [&](Value value) { return isDefinedOutside(value, loop); };
    for (; loop && llvm::all_of(op->getOperands(), isOutside);
         loop = loop->getParentOfType<FusedOp>())
      op->moveBefore(loop);
  });
}

void sarek::eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        eraseDeadOps(inner);
  }
}
