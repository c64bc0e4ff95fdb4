#include "Conversion/ArraysToNests/CopiesToNests.h"

#include "Dialect/Builder/DynamicSizes.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

static Value copyToBuffer(Emitter &e, Value tensor, MemRefType type) {
  Values sizes = e.dims(tensor);
  Value buffer = e.make<memref::AllocOp>(MemRefType::get(type.getShape(), type.getElementType()),
                                         dynamicSizesOf(type, sizes));
  auto copyElement = [&](const Values &at) {
    e.make<memref::StoreOp>(elementAt(e, tensor, at), buffer, at);
    return Values();
  };
  if (sizes.empty())
    copyElement({});
  else
    emitFused(e, sizes, {}, copyElement);
  return buffer.getType() == type ? buffer : e.make<memref::CastOp>(type, buffer);
}

/// `tensor.generate` and `tensor.pad` are loops by now. They may read a memref, as a copy does.
static LogicalResult verifyHasOrder(Operation *op) {
  bool usesMemRef = llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
                    llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>);
  if (isa<memref::DimOp>(op) || (!usesMemRef && !isa<LaunchOp>(op)))
    return success();
  for (Operation *around = op->getParentOp(); around; around = around->getParentOp()) {
    if (!isa<MapOp, ReduceOp, ScanOp, FilterOp, HistOp, StreamOp, FusedOp>(around))
      continue;
    if (!usesMemRef)
      return op->emitError("the body of an array op cannot launch a kernel");
    if (!isa<FusedOp>(around) || !isa<memref::LoadOp, memref::SubViewOp, memref::CastOp>(op))
      return op->emitError("the body of an array op cannot use a memref; read one through "
                           "'bufferization.to_tensor', outside the body");
  }
  return success();
}

LogicalResult sarek::copiesToNests(ModuleOp module) {
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    if (failed(verifyHasOrder(op)))
      return failure();
    Emitter e(op);
    Value copy;
    if (auto toBuffer = dyn_cast<bufferization::ToBufferOp>(op))
      copy = copyToBuffer(e, toBuffer.getTensor(), cast<MemRefType>(toBuffer.getType()));
    else if (isa<bufferization::ToTensorOp>(op))
      copy =
          tabulate(e, op->getResult(0).getType(), e.dims(op->getOperand(0)),
                   [&](const Values &at) { return e.make<memref::LoadOp>(op->getOperand(0), at); });
    if (copy) {
      op->getResult(0).replaceAllUsesWith(copy);
      op->erase();
    }
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
