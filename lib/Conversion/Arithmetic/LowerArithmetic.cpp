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

using Stage = Values (*)(Emitter &, Operation *, const Target &);

static SmallVector<Stage> stagesFor(const Target &target) {
  if (target.isVulkan())
    return {avoidDoubles,        expandCompoundOp, widenHalfOp,       lowerCast,
            lowerVulkanFunction, refineVulkanOp,   lowerVulkanInteger};
  return {expandCompoundOp, widenHalfOp, lowerCast,
          target.isGpu() ? lowerCudaFunction : lowerCpuFunction};
}

LogicalResult sarek::lowerArithmetic(Operation *root, const Target &target) {
  root->getContext()
      ->loadDialect<arith::ArithDialect, LLVM::LLVMDialect, math::MathDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  for (Operation *op : arithmeticIn(root))
    if (Type type = op->getOperand(0).getType(); !isLowerable(type))
      return op->emitOpError("expected a scalar or a rank-1 vector here, but got ") << type;

  for (Stage stage : stagesFor(target)) {
    for (Operation *op : arithmeticIn(root)) {
      Emitter e(op);
      Values replacement = stage(e, op, target);
      if (replacement.empty())
        continue;
      op->replaceAllUsesWith(replacement);
      op->erase();
    }
  }
  // SPIR-V has no poison.
  if (target.isVulkan())
    root->walk([](LLVM::FreezeOp freeze) {
      freeze.replaceAllUsesWith(freeze.getVal());
      freeze.erase();
    });
  return success();
}
