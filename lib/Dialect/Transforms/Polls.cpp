#include "Dialect/Transforms/Polls.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Builder/Emitter.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace sarek;

bool sarek::mayWait(Operation *op) {
  auto readsAtomically = [](Operation *inner) {
    return isa<AtomicCasOp, AtomicLoadOp, memref::AtomicRMWOp>(inner) && !inner->use_empty();
  };
  return isa<scf::WhileOp>(op) && holds(op, readsAtomically);
}

void sarek::pollWhileWaiting(ModuleOp module) {
  module.walk([](scf::WhileOp loop) {
    if (mayWait(loop))
      Emitter(loop.getYieldOp()).make<PollOp>();
  });
}

static bool meetsOtherThreads(Operation *op) {
  return holds<BarrierOp, ShuffleOp, BallotOp, AtomicLoadOp, AtomicCasOp, memref::AtomicRMWOp>(op);
}

static DenseSet<Value> doubtsAboutLength(scf::ForOp loop) {
  return doubtfulOriginsOf(loop->getOperands().take_front(loop.getNumControlOperands()));
}

static bool isOpenEnded(Operation *op) {
  // A poll within a counted loop is that of a wait, which may never go round.
  if (auto counted = dyn_cast<scf::ForOp>(op))
    return !doubtsAboutLength(counted).empty();
  return isa<scf::WhileOp>(op) && !holds<PollOp>(op);
}

/// Whether the poll before the loop around it also vouches for the length of `op`.
static bool isVouchedFor(Operation *op, const SetVector<Operation *> &openEnded) {
  auto loop = dyn_cast<scf::ForOp>(op), outer = op->getParentOfType<scf::ForOp>();
  return loop && openEnded.contains(outer) &&
         llvm::set_is_subset(doubtsAboutLength(loop), doubtsAboutLength(outer));
}

static void insertInto(KernelOp kernel) {
  SetVector<Operation *> openEnded;
  kernel.walk([&](Operation *op) {
    if (isOpenEnded(op))
      openEnded.insert(op);
  });
  bool meets = meetsOtherThreads(kernel);
  if (openEnded.empty() || !(meets || holds<memref::LoadOp, vector::LoadOp>(kernel)))
    return;

  Emitter start(&kernel.front().front());
  start.make<PollOp>()->setAttr(pollsEarlierKernelsName, start.getUnitAttr());
  if (!meets || !holds<AssertOp>(kernel))
    return;
  for (Operation *loop : openEnded) {
    if (!isVouchedFor(loop, openEnded))
      Emitter(loop).make<PollOp>();
    if (isa<scf::WhileOp>(loop) ? meetsOtherThreads(loop) : holds<BarrierOp>(loop))
      Emitter(loop->getRegions().back().front().getTerminator()).make<PollOp>();
  }
}

void sarek::insertPolls(ModuleOp module) {
  for (KernelOp kernel : module.getOps<KernelOp>())
    insertInto(kernel);
}
