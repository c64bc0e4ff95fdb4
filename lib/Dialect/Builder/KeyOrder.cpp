#include "Dialect/Builder/KeyOrder.h"

using namespace mlir;
using namespace sarek;

Scalar KeyOrder::code(Emitter &e, Value key) const {
  unsigned width = bitsOf(key.getType());
  uint64_t sign = uint64_t{1} << (width - 1), ones = llvm::maskTrailingOnes<uint64_t>(width);
  Scalar bits = e.toBits(key).unsignedTo(e.getIntegerType(std::max(width, 32U)));

  Scalar ascending = isUnsigned ? bits : bits ^ sign;
  if (auto real = dyn_cast<FloatType>(key.getType())) {
    // Both zeros land in the middle of the range, and every NaN at its top.
    uint64_t infinity = APFloat::getInf(real.getFloatSemantics()).bitcastToAPInt().getZExtValue();
    Scalar magnitude = bits & (sign - 1), middle = e.constant(0, bits.getType()) | sign;
    Scalar number = e.select(magnitude.eq(bits), middle + magnitude, middle - magnitude);
    ascending = e.select(magnitude <= infinity, number, ones);
  }
  return descending ? ascending ^ ones : ascending;
}
