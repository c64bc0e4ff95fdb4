#include "Dialect/Transforms/Polls.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Builder/Emitter.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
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

static void insertInto(KernelOp kernel, bool mayFollowFailure) {
  SetVector<Operation *> openEnded;
  kernel.walk([&](Operation *op) {
    if (isOpenEnded(op))
      openEnded.insert(op);
  });
  bool meets = meetsOtherThreads(kernel);
  bool reads = meets || holds<memref::LoadOp, vector::LoadOp>(kernel);
  if (!reads || (openEnded.empty() && !mayFollowFailure))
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

namespace {

/// Finds the kernels that may start after one has failed.
class LaunchOrder {
public:
  explicit LaunchOrder(ModuleOp module) {
    for (KernelOp kernel : module.getOps<KernelOp>())
      if (holds<AssertOp>(kernel))
        fallible.insert(kernel.getName());
    if (fallible.empty())
      return;
    DenseSet<StringRef> called;
    module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      visit(function.getBody(), called.contains(function.getName()));
  }

  bool mayFollowFailure(KernelOp kernel) const { return followers.contains(kernel.getName()); }

private:
  bool mayFail(Operation *op) const {
    auto launch = dyn_cast<LaunchOp>(op);
    return launch ? fallible.contains(launch.getKernel()) : isa<func::CallOp>(op);
  }

  /// Says whether a kernel may have failed by the end of `region`, given that for its start.
  bool visit(Region &region, bool failed) {
    for (Operation &op : region.getOps()) {
      if (auto launch = dyn_cast<LaunchOp>(op); launch && failed)
        followers.insert(launch.getKernel());
      bool before = failed || (isa<LoopLikeOpInterface>(op) &&
                               holds(&op, std::bind_front(&LaunchOrder::mayFail, this)));
      failed |= mayFail(&op);
      for (Region &inner : op.getRegions())
        failed |= visit(inner, before);
    }
    return failed;
  }

  DenseSet<StringRef> fallible, followers;
};

} // namespace

void sarek::insertPolls(ModuleOp module) {
  LaunchOrder order(module);
  for (KernelOp kernel : module.getOps<KernelOp>())
    insertInto(kernel, order.mayFollowFailure(kernel));
}
