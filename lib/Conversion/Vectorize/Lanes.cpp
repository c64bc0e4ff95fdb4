#include "Conversion/Vectorize/Lanes.h"

#include "Conversion/KernelLimits.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Transforms/Polls.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

LanesOp sarek::emitLanes(Emitter &e, int64_t width, Value active, function_ref<void(Scalar)> body) {
  auto lanes = e.make<LanesOp>(TypeRange(), width, active, ValueRange());
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&lanes.getRegion(), {}, e.getIndexType(), e.getLoc());
  body(e(block->getArgument(0)));
  e.make<YieldOp>(ValueRange());
  return lanes;
}

/// Whether `value` comes, by a few steps of arithmetic, from what each thread loads for itself.
static bool isLoadedByThread(Value value) {
  return followsFrom(value.getDefiningOp(), [](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    return load && llvm::any_of(load.getIndices(), [](Value index) {
             return followsFrom(index.getDefiningOp(), llvm::IsaPred<GlobalIdOp, memref::LoadOp>);
           });
  });
}

/// Whether each thread reads its own stretch of memory and does little else, as for a sparse row.
/// Lanes would gather every element, and all wait for the longest stretch.
static bool walksOwnStretch(Operation *op) {
  // About what a gather costs, and enough for the read's index and its check.
  constexpr unsigned arithmeticPerRead = 10;
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !isLoadedByThread(loop.getLowerBound()))
    return false;
  Cost cost(*loop.getBody());
  return !cost.hasLoop && cost.arithmetic <= arithmeticPerRead * cost.reads;
}

int64_t sarek::lanesFor(ArrayRef<Operation *> ops, const Target &target) {
  bool waits = false, walks = false, loops = false;
  uint64_t privateBytes = 0;
  for (Operation *outer : ops)
    outer->walk([&](Operation *op) {
      waits |= mayWait(op);
      walks |= walksOwnStretch(op);
      loops |= isa<LoopLikeOpInterface>(op) && op->getNumResults() > 0;
      if (auto alloca = dyn_cast<memref::AllocaOp>(op); alloca && alloca.getType().hasStaticShape())
        privateBytes += arrayBytes(alloca.getType());
    });
  // A lane that has taken a lock would wait, at the end of the loop, for those that want it next.
  if (waits || walks)
    return 1;

  constexpr uint64_t mostPrivateBytes = uint64_t{256} << 10;
  // Each step of a loop waits for the one before, so two registers' worth go as fast as one.
  int64_t width = target.vectorBytes / (loops ? 2 : 4);
  while (width > 1 && width * privateBytes > mostPrivateBytes)
    width /= 2;
  return width;
}

bool sarek::isLibraryCall(Operation *op) {
  if (!isa_and_present<math::MathDialect>(op->getDialect()))
    return isa<arith::RemFOp>(op);
  return !isa<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp, math::FloorOp,
              math::CeilOp, math::TruncOp, math::RoundEvenOp, math::SqrtOp, math::RsqrtOp,
              math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::CtPopOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op);
}
