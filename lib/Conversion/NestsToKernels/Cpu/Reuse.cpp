#include "Conversion/NestsToKernels/Cpu/Reuse.h"

#include "Conversion/NestsToKernels/Slices.h"
#include "Conversion/NestsToKernels/Tuning.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Analysis/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

static auto usersIn(Value buffer, FusedOp loop) {
  return llvm::make_filter_range(buffer.getUsers(),
                                 [loop](Operation *user) { return loop->isAncestor(user); });
}

/// Whether `op` gives the same whenever `loop` runs it on the same operands.
static bool isRepeatable(Operation *op, FusedOp loop) {
  auto load = dyn_cast<memref::LoadOp>(op);
  if (!load)
    return isScalarArithmetic(op);
  return isDefinedOutside(load.getMemref(), loop) &&
         llvm::all_of(usersIn(load.getMemref(), loop),
                      llvm::IsaPred<memref::LoadOp, memref::DimOp>);
}

/// Maps each value of `later` that `earlier` also computes at the same point.
static IRMapping findRepeats(FusedOp earlier, FusedOp later, FusedOp loop) {
  IRMapping repeats;
  repeats.map(later.getIndices(), earlier.getIndices());
  auto areEqual = [&](Value own, Value other) {
    return success(repeats.lookupOrDefault(own) == other);
  };
  for (Operation &op : *later.getBody()) {
    auto known =
        llvm::find_if(op.getOperands(), [&](Value used) { return repeats.contains(used); });
    if (known == op.operand_end() || !isRepeatable(&op, loop))
      continue;
    for (Operation *other : repeats.lookup(*known).getUsers())
      if (other->getBlock() == earlier.getBody() &&
          OperationEquivalence::isEquivalentTo(&op, other, areEqual, nullptr,
                                               OperationEquivalence::IgnoreLocations))
        repeats.map(op.getResults(), other->getResults());
  }
  return repeats;
}

/// `store`, in `later`, is all that uses its element.
static bool reuse(FusedOp earlier, FusedOp later, memref::StoreOp store, FusedOp loop) {
  IRMapping repeats = findRepeats(earlier, later, loop);
  auto isRepeat = [&](Operation *op) {
    return op->getNumResults() == 1 && repeats.contains(op->getResult(0));
  };
  SmallVector<Operation *> before = opsBefore(store);
  Operation *last = nullptr;
  for (Operation *op : Slice(before, store.getValue()).ops)
    if (isRepeat(op) && op->getResult(0).getType() == store.getValue().getType())
      last = op;
  if (!last || Slice(before, last->getResults()).cost().arithmetic < CpuTuning::longChain)
    return false;

  Value value = last->getResult(0), original = repeats.lookup(value);
  Emitter(original.getDefiningOp()->getNextNode())
      .make<memref::StoreOp>(original, store.getMemref(),
                             concatenate(loop.getIndices(), earlier.getIndices()));
  value.replaceAllUsesWith(
      Emitter(last).make<memref::LoadOp>(store.getMemref(), store.getIndices()));
  return true;
}

void sarek::reuseAlongRows(FusedOp loop) {
  SmallVector<FusedOp> along(loop.getOps<FusedOp>());
  for (auto [number, later] : llvm::enumerate(along))
    for (memref::StoreOp store : later.getOps<memref::StoreOp>()) {
      if (!llvm::equal(store.getIndices(), concatenate(loop.getIndices(), later.getIndices())) ||
          !isDefinedOutside(store.getMemref(), loop) ||
          !llvm::hasSingleElement(usersIn(store.getMemref(), loop)))
        continue;
      for (FusedOp earlier : llvm::reverse(ArrayRef(along).take_front(number)))
        if (llvm::equal(earlier.getSizes(), later.getSizes()) && reuse(earlier, later, store, loop))
          break;
    }
}
