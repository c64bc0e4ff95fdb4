#include "Dialect/Transforms/Polls.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

/// Whether the bounds of `loop` follow from arguments, ids and other such loops alone.
static bool hasFixedLength(scf::ForOp loop) {
  SetVector<Value> sources;
  sources.insert_range(loop->getOperands().take_front(loop.getNumControlOperands()));
  for (unsigned next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (scf::ForOp outer = scf::getForInductionVarOwner(value))
      sources.insert_range(outer->getOperands().take_front(outer.getNumControlOperands()));
    else if (Operation *op = value.getDefiningOp();
             op && !op->getNumRegions() && isMemoryEffectFree(op))
      sources.insert_range(op->getOperands());
    else if (op || !isa<KernelOp>(value.getParentBlock()->getParentOp()))
      return false;
  }
  return true;
}

static void insertInto(KernelOp kernel) {
  SmallVector<Operation *> openEnded;
  kernel.walk([&](Operation *op) {
    auto counted = dyn_cast<scf::ForOp>(op);
    if ((isa<scf::WhileOp>(op) || (counted && !hasFixedLength(counted))) && !holds<PollOp>(op))
      openEnded.push_back(op);
  });
  bool meets = meetsOtherThreads(kernel);
  if (openEnded.empty() || !(meets || holds<memref::LoadOp, vector::LoadOp>(kernel)))
    return;

  Emitter(&kernel.front().front()).make<PollOp>();
  if (!meets || !holds<AssertOp>(kernel))
    return;
  for (Operation *loop : openEnded) {
    Emitter(loop).make<PollOp>();
    if (meetsOtherThreads(loop))
      Emitter(loop->getRegions().back().front().getTerminator()).make<PollOp>();
  }
}

void sarek::insertPolls(ModuleOp module) {
  for (KernelOp kernel : module.getOps<KernelOp>())
    insertInto(kernel);
}
