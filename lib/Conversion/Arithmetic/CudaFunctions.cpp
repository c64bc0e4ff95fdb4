// Square roots, division, `fma`, rounding and the sign functions stay as they are: LLVM has exact
// instructions for them, and libdevice's square root is approximate.
#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

/// libdevice's name for an op, without its prefix and its type; empty if LLVM does it better.
static StringRef libdeviceName(Operation *op) {
  using namespace math;
  // LLVM's `frem` divides, truncates and multiplies, which is not exact.
  if (isa<arith::RemFOp>(op))
    return "fmod";
  if (isa<PowFOp>(op))
    return "pow";
  if (isa<AcosOp, AcoshOp, AsinOp, AsinhOp, AtanOp, Atan2Op, AtanhOp, CbrtOp, CosOp, CoshOp, ErfOp,
          ErfcOp, ExpOp, Exp2Op, ExpM1Op, LogOp, Log10Op, Log1pOp, Log2Op, RsqrtOp, SinOp, SinhOp,
          TanOp, TanhOp>(op))
    return op->getName().stripDialect();
  return {};
}

/// `__nv_fast_powf` is left out: it gives NaN for any negative base.
static bool hasFastVersion(Operation *op) {
  using namespace math;
  return isa<CosOp, ExpOp, LogOp, Log10Op, Log2Op, SinOp, TanOp>(op);
}

Values sarek::lowerCudaFunction(Emitter &e, Operation *op, const Target &) {
  // There is no instruction for these, and LLVM's sequence is the longer.
  if (isa<arith::MinimumFOp, arith::MaximumFOp>(op) && op->getResult(0).getType().isF64())
    return {chooseExtreme(Real(e, op->getOperand(0)), Real(e, op->getOperand(1)),
                          isa<arith::MinimumFOp>(op))};
  StringRef function = libdeviceName(op);
  if (function.empty())
    return {};
  bool single = op->getResult(0).getType().isF32();
  bool fast = single && allowsApproximation(op) && hasFastVersion(op);
  std::string name = ((fast ? "__nv_fast_" : "__nv_") + function + (single ? "f" : "")).str();
  return {callPure(e, name, op->getOperands(), SymbolTable::getNearestSymbolTable(op))};
}
