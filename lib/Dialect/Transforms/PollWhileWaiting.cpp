#include "Dialect/Transforms/PollWhileWaiting.h"

#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

bool sarek::mayWait(Operation *op) {
  auto readsAtomically = [](Operation *inner) {
    bool reads = isa<AtomicCasOp, AtomicLoadOp, memref::AtomicRMWOp>(inner) && !inner->use_empty();
    return reads ? WalkResult::interrupt() : WalkResult::advance();
  };
  return isa<scf::WhileOp>(op) && op->walk(readsAtomically).wasInterrupted();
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
