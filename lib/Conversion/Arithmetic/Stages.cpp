#include "Conversion/Arithmetic/Stages.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

bool sarek::holdsHalves(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

Value sarek::inAnyLane(Emitter &e, Value condition) {
  Value defined = e.make<LLVM::FreezeOp>(condition);
  if (!isa<VectorType>(condition.getType()))
    return defined;
  return e.make<vector::ReductionOp>(vector::CombiningKind::OR, defined);
}

Real sarek::chooseExtreme(Real a, Real b, bool isMinimum) {
  Scalar aBits = a.bits(), bBits = b.bits();
  Real tie = a.withBits(isMinimum ? aBits | bBits : aBits & bBits);
  Real result = b.unless(isMinimum ? a < b : a > b, a);
  result = result.unless(a.eq(b), tie);
  return result.unless(a.isNaN(), a);
}

bool sarek::allowsApproximation(Operation *op) {
  auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
  return flags && bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::afn);
}

Value sarek::callPure(Emitter &e, StringRef name, ValueRange arguments, Operation *symbolTable) {
  auto function = dyn_cast_if_present<LLVM::LLVMFuncOp>(
      SymbolTable::lookupSymbolIn(symbolTable, e.getStringAttr(name)));
  if (!function) {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToStart(&symbolTable->getRegion(0).front());
    function = e.make<LLVM::LLVMFuncOp>(
        name, LLVM::LLVMFunctionType::get(arguments.front().getType(),
                                          llvm::to_vector(arguments.getTypes())));
    constexpr auto none = LLVM::ModRefInfo::NoModRef;
    function.setMemoryEffectsAttr(
        LLVM::MemoryEffectsAttr::get(e.getContext(), none, none, none, none, none, none));
    function.setNoUnwind(true);
    function.setWillReturn(true);
  }
  return e.make<LLVM::CallOp>(function, arguments).getResult();
}
