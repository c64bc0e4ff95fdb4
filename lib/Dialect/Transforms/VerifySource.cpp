#include "Dialect/Transforms/VerifySource.h"

#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace sarek;

static bool isSourceOp(Operation *op) {
  if (isa<AllocOp, RetainOp, ReleaseOp, TakeOp, IsSharedOp, EmitOp, ReshapeOp, ReinterpretOp,
          WorkerCountOp, LanesOp, DeriveOp, CustomOp, ScaleOp, SurrogateOp, arith::ScalingExtFOp,
          arith::ScalingTruncFOp>(op))
    return false;
  return isa_and_present<SarekDialect, arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
         isa<func::FuncOp, func::CallOp, func::ReturnOp, cf::AssertOp, ub::PoisonOp>(op) ||
         isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::IndexSwitchOp, scf::YieldOp,
             scf::ConditionOp>(op) ||
         isa<tensor::DimOp, tensor::ExtractOp, tensor::CastOp, tensor::EmptyOp,
             tensor::FromElementsOp, tensor::SplatOp, tensor::InsertOp, tensor::ExtractSliceOp,
             tensor::InsertSliceOp, tensor::GenerateOp, tensor::ConcatOp, tensor::PadOp,
             tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::YieldOp>(op) ||
         isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp, memref::DimOp, memref::CopyOp,
             memref::SubViewOp, memref::CastOp, memref::LoadOp, memref::StoreOp,
             memref::AtomicRMWOp, bufferization::ToBufferOp, bufferization::ToTensorOp>(op);
}

static bool isSourceType(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return isElement(buffer.getElementType()) && buffer.isStrided();
  return isElement(type) || isArray(type);
}

bool sarek::isSource(Operation *op) {
  return isSourceOp(op) && llvm::all_of(op->getResultTypes(), isSourceType) &&
         llvm::all_of(op->getRegions(), [](Region &region) {
           return llvm::all_of(region.getArgumentTypes(), isSourceType);
         });
}

static LogicalResult verifyTypes(Operation *op, TypeRange types) {
  for (Type type : types)
    if (!isSourceType(type))
      return op->emitError() << "type " << type << " is not part of the language: expected a "
                             << "scalar (i1, i8, i16, i32, i64, index, f16, bf16, f32 or f64), an "
                             << "aggregate, or a ranked tensor or memref of them";
  return success();
}

static LogicalResult verifyOp(Operation *op, const SymbolTable &symbols) {
  if (!isSourceOp(op))
    return op->emitError() << "'" << op->getName() << "' is not an op that Sarek compiles";
  if (auto call = dyn_cast<func::CallOp>(op))
    if (symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
      return op->emitError() << call.getCalleeAttr() << " has no body";
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (!isa<IntegerAttr, FloatAttr, DenseElementsAttr>(constant.getValue()))
      return op->emitError() << "expected a number or a 'dense' array";
  if (isa<arith::ConstantOp, arith::BitcastOp, arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
      isa<MemRefType>(op->getResult(0).getType()))
    return op->emitError() << "'" << op->getName() << "' makes scalars and tensors, not memrefs";
  for (Region &region : op->getRegions()) {
    if (!region.empty() && !region.hasOneBlock())
      return op->emitError() << "expected one block: control flow is written with 'scf' ops";
    if (failed(verifyTypes(op, region.getArgumentTypes())))
      return failure();
  }
  return verifyTypes(op, op->getResultTypes());
}

LogicalResult sarek::verifySource(ModuleOp module) {
  for (Operation &top : *module.getBody())
    if (!isa<func::FuncOp, KernelOp>(top))
      return top.emitError() << "expected a 'func.func' or a 'sarek.kernel', but got '"
                             << top.getName() << "'";
  SymbolTable symbols(module);
  auto visit = [&](Operation *op) -> WalkResult { return verifyOp(op, symbols); };
  return failure(module.getBody()->walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}
