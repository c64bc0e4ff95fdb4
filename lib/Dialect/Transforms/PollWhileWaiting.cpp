#include "Dialect/Transforms/PollWhileWaiting.h"

#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

bool sarek::mayWait(Operation *op) {
  auto readsAtomically = [](Operation *inner) {
    return isa<AtomicCasOp, AtomicLoadOp, memref::AtomicRMWOp>(inner) && !inner->use_empty();
  };
  return isa<scf::WhileOp>(op) && holds(op, readsAtomically);
}

LogicalResult sarek::pollWhileWaiting(ModuleOp module) {
  module.walk([](scf::WhileOp loop) {
    if (!mayWait(loop))
      return;
    OpBuilder builder(loop.getYieldOp());
    PollOp::create(builder, loop.getLoc());
  });
  return success();
}
