#include "Dialect/Transforms/Fuse.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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
  // The value may not depend on the index, but a bad index is still an error.
  for (Value index : read.getIndices().take_front(known))
    if (auto check = index.getDefiningOp<CheckOp>())
      yielded = CheckOp::create(e, check.getLoc(), yielded.getType(), yielded, check.getCondition(),
                                check.getMessage(), check.getDetails());
  read.replaceAllUsesWith(yielded);
  read.erase();
}

/// Whether computing an element costs about as little as reading it from memory.
static bool isFree(FusedOp loop) {
  constexpr unsigned freeArithmetic = 6;
  Cost cost(*loop.getBody());
  return !cost.hasLoop && !cost.mayFail && isMemoryEffectFree(loop) && cost.reads <= 1 &&
         cost.arithmetic <= freeArithmetic && componentsOf<PrefixOp>(loop) == 0 &&
         componentsOf<TotalOp>(loop) == 0;
}

static void copyToReads(FusedOp loop) {
  bool readsMemory = Cost(*loop.getBody()).reads != 0;
  auto isRead = [](Operation *user) { return isa<tensor::ExtractOp, tensor::DimOp>(user); };
  // An array that must be stored anyway should not also keep its source alive.
  if (readsMemory && !llvm::all_of(loop->getUsers(), isRead))
    return;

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

namespace {

/// Merges the loops of one block, each into a later one.
class Merger {
public:
  explicit Merger(Block &block) : block(block), equalities(&block.front()) {}

  void run() {
    for (Operation *op = &block.front(); op; op = op->getNextNode()) {
      equalities.pass(op);
      if (auto loop = dyn_cast<FusedOp>(op)) {
        while (FusedOp earlier = findPartner(loop))
          loop = merge(earlier, loop);
        op = loop;
      }
    }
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
      for (Operation *user : array.getUsers())
        if (Operation *sibling = block.findAncestorOpInBlock(*user))
          siblings.insert(sibling);
    }
    for (Operation *candidate : llvm::concat<Operation *const>(producers, siblings)) {
      auto earlier = dyn_cast<FusedOp>(candidate);
      if (!earlier || earlier->getBlock() != &block || !earlier->isBeforeInBlock(later))
        continue;
      // Past this many results, sharing a read no longer pays for the registers.
      constexpr unsigned mostResults = 8;
      bool pays = producers.contains(earlier) ||
                  earlier.getNumResults() + later.getNumResults() <= mostResults;
      if (pays && canMerge(earlier, later))
        return earlier;
    }
    return nullptr;
  }

  bool canMerge(FusedOp earlier, FusedOp later) {
    if (!equalities.areEqual(earlier.getSizes(), later.getSizes()))
      return false;
    SmallVector<tensor::ExtractOp> reads;
    for (OpOperand &use : earlier->getUses()) {
      if (!later->isAncestor(use.getOwner()))
        continue;
      auto read = dyn_cast<tensor::ExtractOp>(use.getOwner());
      if (!read || earlier.isTotal(cast<OpResult>(use.get()).getResultNumber()) ||
          !llvm::equal(read.getIndices().take_front(later.getIndices().size()), later.getIndices()))
        return false;
      reads.push_back(read);
    }
    return collectivesAgree(earlier, later, reads) && canMoveUsersPast(earlier, later);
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

    Emitter e(later);
    auto merged = e.make<FusedOp>(ValueRange(results).getTypes(), later.getSizes());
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
};

} // namespace

static void mergeLoops(Block &block) {
  if (!block.getOps<FusedOp>().empty())
    Merger(block).run();
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        mergeLoops(inner);
}

void sarek::fuse(ModuleOp module) {
  module.walk([](FusedOp loop) {
    if (isFree(loop))
      copyToReads(loop);
  });
  mergeLoops(*module.getBody());
}
