#include "Dialect/Analysis/Cost.h"

#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

bool sarek::isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp>(op);
}

static unsigned arithmeticOf(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>() ||
      isa<arith::ConstantOp, arith::IndexCastOp, arith::TruncIOp, arith::BitcastOp>(op))
    return 0;
  if (isDivision(op) || isa<arith::DivFOp, math::SqrtOp>(op))
    return 8;
  if (isa<math::AbsFOp, math::AbsIOp, math::FmaOp, math::CopySignOp, math::FloorOp, math::CeilOp,
          math::TruncOp, math::IsNaNOp>(op))
    return 1;
  return isa<math::MathDialect>(op->getDialect()) || isa<arith::RemFOp>(op) ? 16 : 1;
}

Cost::Cost(Block &body) {
  for (Operation &op : body)
    add(&op);
}

void Cost::add(Operation *root) {
  root->walk([&](Operation *op) {
    if (isa<tensor::ExtractOp, memref::LoadOp>(op)) {
      ++reads;
      if (Type type = op->getResult(0).getType(); isScalar(type))
        readBytes += scalarBytes(type);
    } else {
      arithmetic += arithmeticOf(op);
    }
    hasLoop |= isa<scf::ForOp, scf::WhileOp, FusedOp, SortOp>(op);
    mayFail |= isa<CheckOp, AssertOp, PrintfOp>(op);
    holdsArrays |=
        isa<FusedOp>(op) ||
        (!isa<EmitOp>(op) && llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>));
  });
}

bool sarek::isMap(Operation *loop) {
  return llvm::none_of(loop->getRegion(0).front(),
                       [](Operation &op) { return isa<PrefixOp, TotalOp, EmitOp>(op); });
}
