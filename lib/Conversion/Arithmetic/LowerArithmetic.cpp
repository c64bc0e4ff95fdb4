#include "Conversion/Arithmetic/LowerArithmetic.h"

#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sarek;

static SmallVector<Operation *> arithmeticIn(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
        !isa<arith::ConstantOp, arith::SelectOp>(op))
      ops.push_back(op);
  });
  return ops;
}

static bool isLowerable(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return type.isIntOrIndexOrFloat() || (vector && vector.getRank() == 1 && !vector.isScalable());
}

LogicalResult sarek::lowerArithmetic(Operation *root, const Target &target) {
  root->getContext()
      ->loadDialect<arith::ArithDialect, LLVM::LLVMDialect, math::MathDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  for (Operation *op : arithmeticIn(root))
    if (Type type = op->getOperand(0).getType(); !isLowerable(type))
      return op->emitOpError("expected a scalar or a rank-1 vector here, but got ") << type;

  auto *lowerFunction = target.isGpu() ? lowerCudaFunction : lowerCpuFunction;
  for (auto *stage : {expandCompoundOp, widenHalfOp, lowerCast, lowerFunction}) {
    for (Operation *op : arithmeticIn(root)) {
      Emitter e(op);
      Values replacement = stage(e, op, target);
      if (replacement.empty())
        continue;
      op->replaceAllUsesWith(replacement);
      op->erase();
    }
  }
  return success();
}
