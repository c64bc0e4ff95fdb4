#include "Dialect/Transforms/Fuse.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Analysis/Updates.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Transforms/Reshapes.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace sarek;

template <typename CollectiveOp>
static unsigned componentsOf(FusedOp loop) {
  unsigned count = 0;
  for (auto collective : loop.getOps<CollectiveOp>())
    count += collective.getNumResults();
  return count;
}

/// Replaces `read` by `yielded`, which is what its array holds at the first `known` indices.
static void replaceRead(tensor::ExtractOp read, Value yielded, unsigned known) {
  Emitter e(read);
  if (isArray(yielded.getType()))
    yielded = elementAt(e, yielded, read.getIndices().drop_front(known));
  // The value may not depend on the index, but a bad index is still an error. The second check
  // names the first, which so stays ahead of reads that are safe only if the array has the point.
  for (Value index : read.getIndices().take_front(known))
    if (auto check = index.getDefiningOp<CheckOp>()) {
      Values details = check.getDetails();
      llvm::replace(details, Value(check.getValue()), index);
      yielded = CheckOp::create(e, check.getLoc(), yielded.getType(), yielded, check.getCondition(),
                                check.getMessage(), details);
    }
  read.replaceAllUsesWith(yielded);
  read.erase();
}

/// The dimensions of the `sarek.fused` loops around `read` but not around `producer`, or nothing if
/// another kind of loop is among them.
static std::optional<size_t> dimensionsAround(Operation *read, Operation *producer) {
  size_t dimensions = 0;
  for (Operation *op = read->getParentOp(); op != producer->getParentOp(); op = op->getParentOp())
    if (auto loop = dyn_cast<FusedOp>(op))
      dimensions += loop.getSizes().size();
    else if (isa<LoopLikeOpInterface, PrefixOp, TotalOp, EmitOp>(op))
      return std::nullopt;
  return dimensions;
}

/// Whether different values of one loop index give different values of `index`.
static bool followsALoop(Value index, Operation *producer) {
  Operation *op = index.getDefiningOp();
  if (!op)
    return isa<FusedOp>(index.getParentBlock()->getParentOp());
  if (isa<CheckOp, arith::IndexCastOp>(op))
    return followsALoop(op->getOperand(0), producer);
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return false;
  auto isFixed = [&](Value value) {
    return value.getParentRegion()->isAncestor(producer->getParentRegion());
  };
  return isFixed(op->getOperand(0)) != isFixed(op->getOperand(1)) &&
         followsALoop(op->getOperand(isFixed(op->getOperand(0)) ? 1 : 0), producer);
}

/// Whether `read` reaches each element of its array about once.
static bool readsEachOnce(tensor::ExtractOp read, FusedOp producer) {
  std::optional<size_t> dimensions = dimensionsAround(read, producer);
  return dimensions && *dimensions <= producer.getSizes().size() &&
         std::cmp_greater_equal(
             llvm::count_if(read.getIndices(),
                            [&](Value index) { return followsALoop(index, producer); }),
             *dimensions);
}

/// Whether it is better to compute an element at each read than to store the array.
static bool shouldRecompute(FusedOp loop) {
  Cost cost(*loop.getBody());
  // Copying a body that keeps growing, along a chain, would take quadratic time.
  constexpr unsigned mostArithmetic = 256;
  if (cost.arithmetic > mostArithmetic || cost.mayFail || cost.holdsArrays || !isMap(loop) ||
      !isMemoryEffectFree(loop))
    return false;
  SmallVector<tensor::ExtractOp> reads;
  bool isStored = false;
  for (Operation *user : loop->getUsers())
    if (auto read = dyn_cast<tensor::ExtractOp>(user))
      reads.push_back(read);
    else
      isStored |= !isa<tensor::DimOp>(user);
  if (llvm::any_of(reads, [&](Operation *read) { return readsBeforeUpdate(loop, read); }))
    return false;

  // An array that must be stored anyway should not also keep its source alive.
  constexpr unsigned freeArithmetic = 6;
  bool isNested = loop->getParentOfType<FusedOp>() != nullptr;
  if (!cost.hasLoop && cost.reads <= 1 && cost.arithmetic <= freeArithmetic)
    return cost.reads == 0 || !isStored || isNested;

  // Within a body, memory is dear enough to be worth a few times the arithmetic.
  constexpr unsigned mostNestedReads = 3;
  bool mayRepeat = isNested && !cost.hasLoop;
  return (!isStored || mayRepeat) && reads.size() <= (mayRepeat ? mostNestedReads : 1) &&
         llvm::all_of(reads, [&](tensor::ExtractOp read) { return readsEachOnce(read, loop); });
}

static void copyToReads(FusedOp loop) {
  unsigned rank = loop.getSizes().size();
  for (OpResult result : loop.getResults())
    for (Operation *user : llvm::to_vector(result.getUsers()))
      if (auto read = dyn_cast<tensor::ExtractOp>(user)) {
        Emitter e(read);
        Values yielded = e.inlineBlock(*loop.getBody(), read.getIndices().take_front(rank));
        replaceRead(read, yielded[result.getResultNumber()], rank);
      }
  if (loop->use_empty())
    loop.erase();
}

static bool touchesBuffers(FusedOp loop) {
  return llvm::any_of(valuesUsedBy(loop),
                      [](Value value) { return isa<MemRefType>(value.getType()); });
}

static FusedOp onlyLoopIn(FusedOp loop) {
  auto loops = loop.getOps<FusedOp>();
  return llvm::hasSingleElement(loops) ? *loops.begin() : nullptr;
}

static FusedOp loopBefore(Operation *op) {
  do
    op = op->getPrevNode();
  while (op && !isa<FusedOp>(op));
  return cast_if_present<FusedOp>(op);
}

/// Whether `loop` is a map around one reduction that reads by row and by column, as a matrix
/// product does. Tiles make such a nest many times faster, but not once it has other loops in it.
static bool looksLikeContraction(FusedOp loop) {
  FusedOp inner = loop;
  while (FusedOp next = onlyLoopIn(inner))
    inner = next;
  if (inner == loop || !isMap(loop) || inner.getOps<TotalOp>().empty())
    return false;
  constexpr int64_t leastDepth = 4;
  if (getConstantIntValue(inner.getSizes().front()).value_or(leastDepth) < leastDepth)
    return false;

  SmallVector<DenseSet<Value>> alongDepth, fixed;
  for (auto read : inner.getOps<tensor::ExtractOp>()) {
    DenseSet<Value> indices;
    for (Value index : read.getIndices()) {
      if (auto check = index.getDefiningOp<CheckOp>())
        index = check.getValue();
      if (isa<BlockArgument>(index) && !isDefinedOutside(index, loop))
        indices.insert(index);
    }
    bool isAlongDepth = indices.erase(inner.getIndices().front());
    (isAlongDepth ? alongDepth : fixed).push_back(std::move(indices));
  }
  // No read may need both the row and the column.
  for (const DenseSet<Value> &row : alongDepth)
    for (const DenseSet<Value> &column : alongDepth) {
      auto needsBoth = [&](const DenseSet<Value> &read) {
        return llvm::set_is_subset(row, read) && llvm::set_is_subset(column, read);
      };
      if (llvm::none_of(llvm::concat<DenseSet<Value>>(alongDepth, fixed), needsBoth))
        return true;
    }
  return false;
}

static constexpr StringLiteral needsAll = "that needs the finished result";

namespace {

/// Merges the loops of one block, each into a later one.
class Merger {
public:
  explicit Merger(Block &block) : block(block), equalities(&block.front()) {}

  void run() {
    for (Operation *op = &block.front(); op; op = op->getNextNode()) {
      equalities.pass(op);
      if (auto loop = dyn_cast<FusedOp>(op)) {
        bool isFixed = touchesBuffers(loop);
        while (FusedOp earlier = findPartner(loop))
          loop = merge(earlier, loop);
        if (isFixed)
          fixed.insert(loop);
        op = loop;
      }
    }
  }

  StringRef explain(FusedOp earlier, FusedOp later) {
    for (Operation *op = &block.front(); op != later->getNextNode(); op = op->getNextNode())
      equalities.pass(op);
    if (touchesBuffers(earlier))
      fixed.insert(earlier);
    return obstacle(earlier, later);
  }

private:
  /// A loop that `later` reads from or, failing that, one that reads the same array.
  FusedOp findPartner(FusedOp later) {
    SetVector<Operation *> producers, siblings;
    for (Value array : valuesUsedBy(later)) {
      if (!isArray(array.getType()))
        continue;
      if (Operation *producer = array.getDefiningOp())
        producers.insert(producer);
      // An array that every loop of a long program reads would otherwise take quadratic time.
      constexpr unsigned mostUsers = 64;
      if (!array.hasNUsesOrMore(mostUsers)) {
        for (Operation *user : array.getUsers())
          if (Operation *sibling = block.findAncestorOpInBlock(*user))
            siblings.insert(sibling);
      } else if (FusedOp last = loopBefore(later); last && valuesUsedBy(last).contains(array)) {
        siblings.insert(last);
      }
    }
    for (Operation *candidate : llvm::concat<Operation *const>(producers, siblings)) {
      auto earlier = dyn_cast<FusedOp>(candidate);
      if (!earlier || earlier->getBlock() != &block || !earlier->isBeforeInBlock(later))
        continue;
      // Past this many results, sharing a read no longer pays for the registers.
      constexpr unsigned mostResults = 8;
      bool pays = producers.contains(earlier) ||
                  earlier.getNumResults() + later.getNumResults() <= mostResults;
      if (pays && obstacle(earlier, later).empty())
        return earlier;
    }
    return nullptr;
  }

  /// What keeps two loops from merging, in a user's words, or nothing.
  StringRef obstacle(FusedOp earlier, FusedOp later) {
    if (fixed.contains(earlier))
      return "it reads a memref, which may change in between";
    if (!equalities.areEqual(earlier.getSizes(), later.getSizes()))
      return "their sizes are not known to be the same";
    if (readsBeforeUpdate(earlier, later))
      return "together they would read an array while they update it in place";
    SmallVector<tensor::ExtractOp> reads;
    for (OpOperand &use : earlier->getUses()) {
      if (!later->isAncestor(use.getOwner()))
        continue;
      if (earlier.isTotal(cast<OpResult>(use.get()).getResultNumber()))
        return needsAll;
      auto read = dyn_cast<tensor::ExtractOp>(use.getOwner());
      if (!read)
        return needsAll;
      if (!llvm::equal(read.getIndices().take_front(later.getIndices().size()), later.getIndices()))
        return "that reads elements at other positions than its own";
      reads.push_back(read);
    }
    if (!nestingAgrees(earlier, later))
      return "a loop with loops over arrays inside is fused only with maps";
    if (!tilesAgree(earlier, later, reads))
      return "a contraction runs in tiles only if it has no other loop inside";
    if (!collectivesAgree(earlier, later, reads))
      return "a scan cannot feed a scan or a reduction in the same pass";
    if (!histsAgree(earlier, later) || !histsAgree(later, earlier))
      return "a hist has a faster schedule on its own";
    return canMoveUsersPast(earlier, later) ? "" : needsAll;
  }

  /// The schedules for a loop that has arrays inside take only maps.
  static bool nestingAgrees(FusedOp earlier, FusedOp later) {
    return (isMap(earlier) && isMap(later)) ||
           !(Cost(*earlier.getBody()).holdsArrays || Cost(*later.getBody()).holdsArrays) ||
           later->getParentOfType<FusedOp>();
  }

  /// A contraction takes in no loops, but for a reduction that alone reads its rows. An
  /// element-wise map joins it later, once both nests are collapsed.
  static bool tilesAgree(FusedOp earlier, FusedOp later, ArrayRef<tensor::ExtractOp> reads) {
    if (later->getParentOfType<FusedOp>() || earlier.getOps<FusedOp>().empty() ||
        later.getOps<FusedOp>().empty())
      return true;
    if (looksLikeContraction(later))
      return false;
    if (!looksLikeContraction(earlier))
      return true;
    FusedOp fold = onlyLoopIn(later);
    return fold && !isMap(fold) && earlier->hasOneUse() && reads.size() == 1 &&
           reads.front()->getParentOp() == fold &&
           llvm::is_contained(reads.front()->getOperands(), fold.getIndices().front());
  }

  /// A schedule makes one pass with one kind of collective, so no prefix may feed another.
  static bool collectivesAgree(FusedOp earlier, FusedOp later, ArrayRef<tensor::ExtractOp> reads) {
    unsigned earlierPrefixes = componentsOf<PrefixOp>(earlier);
    unsigned prefixes = earlierPrefixes + componentsOf<PrefixOp>(later);
    unsigned totals = componentsOf<TotalOp>(earlier) + componentsOf<TotalOp>(later);
    if (prefixes != 0 && totals != 0)
      return false;
    return earlierPrefixes == 0 || earlierPrefixes == prefixes || reads.empty();
  }

  /// A hist has its fast schedules only beside maps, and hists that would choose the same one.
  static bool histsAgree(FusedOp loop, FusedOp other) {
    auto emits = loop.getOps<EmitOp>();
    auto hist = llvm::find_if(emits, [](EmitOp emit) { return emit.hasOperator(); });
    if (hist == emits.end() || loop->getParentOfType<FusedOp>())
      return true;
    auto binsOf = [](EmitOp emit) {
      return llvm::map_to_vector(llvm::seq<int64_t>(std::ssize(emit.getAt())), [&](int64_t axis) {
        return Size::of(emit.getInto().front(), axis);
      });
    };
    return componentsOf<PrefixOp>(other) + componentsOf<TotalOp>(other) == 0 &&
           llvm::all_of(other.getOps<EmitOp>(), [&](EmitOp emit) {
             return emit.hasOperator() && binsOf(emit) == binsOf(*hist);
           });
  }

  static bool canMoveUsersPast(FusedOp earlier, FusedOp later) {
    DenseSet<Operation *> between = opsDependingOn(earlier, later);
    if (between.empty())
      return true;
    return llvm::all_of(between, isMemoryEffectFree) &&
           llvm::none_of(valuesUsedBy(later),
                         [&](Value value) { return between.contains(value.getDefiningOp()); });
  }

  /// Makes one loop, in the place of `later`, with the results of both that are still used.
  static FusedOp merge(FusedOp earlier, FusedOp later) {
    auto between = llvm::to_vector(opsDependingOn(earlier, later));
    llvm::sort(between, [](Operation *a, Operation *b) { return b->isBeforeInBlock(a); });
    for (Operation *user : between)
      user->moveAfter(later);

    for (auto [result, yielded] : llvm::zip(earlier.getResults(), earlier.getYielded()))
      for (Operation *user : llvm::to_vector(result.getUsers()))
        if (later->isAncestor(user))
          replaceRead(cast<tensor::ExtractOp>(user), yielded, later.getIndices().size());

    Values results, yields;
    for (FusedOp loop : {earlier, later})
      for (auto [result, yielded] : llvm::zip(loop.getResults(), loop.getYielded()))
        if (!result.use_empty()) {
          results.push_back(result);
          yields.push_back(yielded);
        }

    // Of two equal sizes, one from outside the loop around may be what gives that its shape.
    Values sizes = later.getSizes();
    for (auto [size, other] : llvm::zip(sizes, earlier.getSizes()))
      if (auto outer = later->getParentOfType<FusedOp>(); outer && !isDefinedOutside(size, outer))
        size = other;

    Emitter e(later);
    auto merged = e.make<FusedOp>(ValueRange(results).getTypes(), sizes);
    merged.getRegion().takeBody(earlier.getRegion());
    Block *body = merged.getBody();
    body->getTerminator()->erase();
    body->getOperations().splice(body->end(), later.getBody()->getOperations());
    body->getTerminator()->setOperands(yields);
    for (auto [from, to] : llvm::zip(concatenate(results, later.getIndices()),
                                     concatenate(merged.getResults(), merged.getIndices())))
      from.replaceAllUsesWith(to);
    later.erase();
    earlier.erase();
    return merged;
  }

  Block &block;
  SizeEqualities equalities;
  /// Loops that use a memref, and so cannot move down to a later one.
  DenseSet<Operation *> fixed;
};

} // namespace

static void mergeLoops(Block &block) {
  // Merging the loops around this block may have brought a row and its readers together. Once the
  // row's loop has merged with a reduction, it could no longer be copied to them.
  if (isa<FusedOp>(block.getParentOp()))
    for (FusedOp loop : llvm::to_vector(block.getOps<FusedOp>()))
      if (shouldRecompute(loop))
        copyToReads(loop);
  if (!block.getOps<FusedOp>().empty())
    Merger(block).run();
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        mergeLoops(inner);
}

void sarek::copyCheapLoops(Operation *root) {
  // A read that is replaced may be the op that a walk would visit next.
  SmallVector<FusedOp> loops;
  root->walk([&](FusedOp loop) { loops.push_back(loop); });
  for (FusedOp loop : loops)
    if (shouldRecompute(loop))
      copyToReads(loop);
  if (splitFlatTotals(root))
    copyCheapLoops(root);
}

void sarek::fuse(Operation *root) {
  fuseReshapes(root);
  copyCheapLoops(root);
  mergeLoops(root->getRegion(0).front());
}

StringRef sarek::whyNotFused(Operation *producer, Operation *consumer) {
  auto earlier = cast<FusedOp>(producer), later = cast<FusedOp>(consumer);
  if (llvm::all_of(llvm::seq(earlier.getNumResults()),
                   [&](unsigned result) { return earlier.isTotal(result); }))
    return needsAll;
  if (earlier->getBlock() != later->getBlock())
    return "that is inside a loop or a branch which this is outside";
  StringRef reason = Merger(*earlier->getBlock()).explain(earlier, later);
  return reason.empty() ? "they had different shapes when loops were merged" : reason;
}
