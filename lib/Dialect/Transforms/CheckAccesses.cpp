#include "Dialect/Transforms/CheckAccesses.h"

#include "Dialect/Builder/Checks.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static void checkIndices(Emitter &e, Value array, MutableOperandRange indices) {
  for (auto [dimension, index] : llvm::enumerate(indices))
    index.set(checkIndex(e, index.get(), e.dim(array, dimension)));
}

/// Leaves only `dim` ops of constant dimensions that exist.
static void checkDimension(Emitter &e, Operation *dim) {
  Value array = dim->getOperand(0), dimension = dim->getOperand(1);
  int64_t rank = cast<ShapedType>(array.getType()).getRank();
  std::optional<int64_t> known = getConstantIntValue(dimension);
  if (known && *known >= 0 && *known < rank)
    return;
  Value size = e.index(0);
  for (int64_t candidate = 0; candidate < rank; ++candidate)
    size = e.select(e(dimension).eq(candidate), e.dim(array, candidate), size);
  size = e.make<CheckOp>(size.getType(), size, e(dimension).isBelow(rank),
                         "dimension {} is out of bounds for rank {}",
                         ValueRange(Values{dimension, e.index(rank)}));
  dim->getResult(0).replaceAllUsesWith(size);
  dim->erase();
}

static Value sliceFits(Emitter &e, Scalar offset, Scalar size, Scalar stride, Scalar length) {
  Scalar startFits = offset.isBelow(length + 1);
  if (isOneInteger(Value(stride)))
    return startFits & size.isBelow(length + 1 - offset);
  auto span = e.make<arith::MulSIExtendedOp>((size - 1).signedTo(e.getI64Type()),
                                             stride.signedTo(e.getI64Type()));
  Scalar spanFits =
      e(span.getHigh()).eq(e.fold<arith::ShRSIOp>(span.getLow(), e.constant(63, e.getI64Type())));
  Scalar last = offset + e(span.getLow()).signedTo(e.getIndexType());
  return e.select(size.eq(0), startFits, offset.isBelow(length) & spanFits & last.isBelow(length));
}

static void checkSlice(Emitter &e, Value array, OffsetSizeAndStrideOpInterface slice) {
  auto value = [&](OpFoldResult number) {
    return e(getValueOrCreateConstantIndexOp(e, e.getLoc(), number));
  };
  for (auto [dimension, bounds] : llvm::enumerate(
           llvm::zip(slice.getMixedOffsets(), slice.getMixedSizes(), slice.getMixedStrides()))) {
    Scalar offset = value(std::get<0>(bounds)), size = value(std::get<1>(bounds));
    Scalar stride = value(std::get<2>(bounds)), length = e.dim(array, dimension);
    assertNotNegative(e, size);
    e.make<AssertOp>(sliceFits(e, offset, size, stride, length),
                     "slice with offset {}, size {} and stride {} is out of bounds for size {}",
                     ValueRange(Values{offset, size, stride, length}));
  }
}

static void checkStep(Emitter &e, scf::ForOp loop) {
  Scalar step = e(loop.getStep());
  loop.setStep(e.fold<CheckOp>(step.getType(), step, loop.getUnsignedCmp() ? step.ne(0) : step > 0,
                               "loop step {} is below 1", ValueRange(loop.getStep())));
}

static void checkSizes(Emitter &e, ValueRange sizes) {
  for (Value size : sizes)
    assertNotNegative(e, size);
}

/// Later steps multiply a launch's sizes freely.
static void checkLaunch(Emitter &e, LaunchOp launch) {
  ValueRange sizes = launch.getSizes();
  checkSizes(e, sizes);
  int64_t mostBlocks = INT64_MAX;
  if (!launch.isRange())
    for (int64_t threads : launch.getBlockShape())
      mostBlocks /= threads;
  if (sizes.size() == 1 && mostBlocks == INT64_MAX)
    return;
  Scalar room = e.index(mostBlocks), isEmpty = e.constant(0, e.getI1Type());
  for (Value size : sizes.drop_back()) {
    room = room.floorDiv(e(size).max(1));
    isEmpty = e(size).eq(0) | isEmpty;
  }
  e.make<AssertOp>((e(sizes.back()) <= room) | isEmpty,
                   "this launch is over the limit of 2^63 - 1 threads", ValueRange());
}

static void checkSpace(Emitter &e, FusedOp fused) {
  checkSizes(e, fused.getSizes());
  for (OpResult result : fused.getResults())
    if (!fused.isTotal(result.getResultNumber()))
      assertFitsType(e, fused.getSizes(), cast<ShapedType>(result.getType()));
}

void sarek::checkAccesses(ModuleOp module, bool unchecked) {
  module.walk([&](Operation *op) {
    Emitter e(op);
    TypeSwitch<Operation *>(op)
        .Case<tensor::ExtractOp, memref::LoadOp, AtomicLoadOp>([&](auto read) {
          if (!unchecked)
            checkIndices(e, read->getOperand(0), read.getIndicesMutable());
        })
        .Case<memref::StoreOp, memref::AtomicRMWOp, AtomicStoreOp, AtomicCasOp>([&](auto write) {
          if (!unchecked)
            checkIndices(e, write.getMemref(), write.getIndicesMutable());
        })
        .Case([&](tensor::InsertOp write) {
          if (!unchecked)
            checkIndices(e, write.getDest(), write.getIndicesMutable());
        })
        .Case<tensor::DimOp, memref::DimOp>([&](auto dim) { checkDimension(e, dim); })
        .Case<tensor::CastOp, memref::CastOp>([&](auto narrowing) {
          assertFitsType(e, e.dims(narrowing.getSource()), cast<ShapedType>(narrowing.getType()));
        })
        .Case<tensor::EmptyOp, tensor::SplatOp, memref::AllocOp, memref::AllocaOp>(
            [&](auto allocation) { checkSizes(e, allocation.getDynamicSizes()); })
        .Case([&](tensor::GenerateOp generate) { checkSizes(e, generate.getDynamicExtents()); })
        .Case<memref::SubViewOp, tensor::ExtractSliceOp>(
            [&](auto slice) { checkSlice(e, slice.getSource(), slice); })
        .Case([&](tensor::InsertSliceOp slice) { checkSlice(e, slice.getDest(), slice); })
        .Case([&](memref::CopyOp copy) {
          for (auto [from, to] : llvm::zip(e.dims(copy.getSource()), e.dims(copy.getTarget())))
            assertSameLength(e, from, to);
        })
        .Case([&](LaunchOp launch) { checkLaunch(e, launch); })
        .Case([&](FusedOp fused) { checkSpace(e, fused); })
        .Case([&](scf::ForOp loop) { checkStep(e, loop); })
        .Case([&](cf::AssertOp assertion) {
          e.make<AssertOp>(assertion.getArg(), "assertion failed: " + assertion.getMsg().str(),
                           ValueRange());
          assertion.erase();
        });
  });
}
