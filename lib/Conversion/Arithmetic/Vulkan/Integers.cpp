// What stands for the integer ops that a shader lacks, or that drivers get wrong or make slow.
#include "Conversion/Arithmetic/Stages.h"

#include "Conversion/Arithmetic/Vulkan/Functions.h"
#include "Dialect/Analysis/VaryingBits.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::shader;

/// SPIR-V's booleans have only logic, so other ops on `i1` are computed in `i32`.
static Value widenBitOp(Emitter &e, Operation *op) {
  using namespace arith;
  if (isa<AddIOp, SubIOp>(op))
    return e(op->getOperand(0)) ^ op->getOperand(1);
  auto compare = dyn_cast<CmpIOp>(op);
  bool isSigned = isa<MinSIOp, MaxSIOp, ShRSIOp, DivSIOp, SIToFPOp>(op) ||
                  (compare && stringifyEnum(compare.getPredicate()).starts_with("s"));
  if (!isSigned &&
      !isa<MulIOp, MinUIOp, MaxUIOp, ShLIOp, ShRUIOp, DivUIOp, RemUIOp, math::AbsIOp>(op))
    return {};
  Type word = e.getI32Type();
  Values operands;
  for (Value bit : op->getOperands())
    operands.push_back(isSigned ? e(bit).signedTo(word) : e(bit).unsignedTo(word));
  Operation *wide = e.clone(*op);
  wide->setOperands(operands);
  Value result = wide->getResult(0);
  if (isa<CmpIOp, SIToFPOp>(op))
    return result;
  result.setType(word);
  return e(result).unsignedTo(e.getI1Type());
}

// Vulkan counts the bits of `i32` only.

static Scalar countOnes(Emitter &e, Scalar x) {
  auto count = [&](Scalar word) {
    return e(e.make<math::CtPopOp>(word.unsignedTo(e.getI32Type())));
  };
  Scalar ones = count(x);
  return (bitWidth(x.getType()) == 64 ? ones + count(x >> 32) : ones).unsignedTo(x.getType());
}

static Scalar countLeadingZeros(Emitter &e, Scalar x) {
  auto count = [&](Scalar word) {
    return e(e.make<math::CountLeadingZerosOp>(word.unsignedTo(e.getI32Type())));
  };
  Scalar zeros = count(x) + (static_cast<int>(bitWidth(x.getType())) - 32);
  if (bitWidth(x.getType()) == 64) {
    Scalar upper = count(x >> 32);
    zeros = e.select(upper < 32, upper, zeros);
  }
  return zeros.unsignedTo(x.getType());
}

/// Drivers multiply `i32` to two words, and not every one any other type.
static Values multiplyExtended(Emitter &e, Scalar a, Scalar b, bool isSigned) {
  unsigned width = bitWidth(a.getType());
  if (width == 32)
    return {};
  Type type = a.getType(), word = e.getIntegerType(width < 32 ? 32 : 64);
  a = isSigned ? a.signedTo(word) : a.unsignedTo(word);
  b = isSigned ? b.signedTo(word) : b.unsignedTo(word);
  Scalar product = a * b;
  Scalar high = width < 32 ? product >> width : multiplyHigh(e, a, b);
  if (width == 64 && isSigned) {
    high = high - e.select(a < 0, b, 0);
    high = high - e.select(b < 0, a, 0);
  }
  return {product.unsignedTo(type), high.unsignedTo(type)};
}

/// Divides 64-bit numbers in 32 bits where they fit, which is faster. The branch also keeps
/// NVIDIA's driver, at version 580, from merging the division with the additions around it,
/// wrongly.
static Value divideWide(Emitter &e, Operation *op) {
  Type type = op->getResult(0).getType();
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op);
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp>(op);
  Scalar a = e(op->getOperand(0)).signedTo(e.getI64Type());
  Scalar b = e(op->getOperand(1)).signedTo(e.getI64Type());
  auto unsignedly = [&](Scalar x, Scalar y) { return isRemainder ? x.mod(y) : x.floorDiv(y); };
  auto inOneWord = [&] {
    Type word = e.getI32Type();
    return Values{unsignedly(a.unsignedTo(word), b.unsignedTo(word)).unsignedTo(a.getType())};
  };
  auto inTwoWords = [&] {
    Scalar zero = e.constant(0, a.getType());
    auto negateIf = [&](Scalar sign, Scalar x) {
      return isSigned ? e.select(sign < 0, zero - x, x) : x;
    };
    Scalar x = negateIf(a, a), y = negateIf(b, b);
    return Values{negateIf(isRemainder ? a : a ^ b, unsignedly(x, y))};
  };
  return e(e.choose(((a | b) >> 32).eq(0), inOneWord, inTwoWords).front()).signedTo(type);
}

/// Divides an `i8` or an `i16` by a constant with a product that fits 32 bits, after Granlund and
/// Montgomery (1994). NVIDIA's driver takes several times as long.
static Value divideNarrow(Emitter &e, Operation *op, const APInt &divisor) {
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op);
  Scalar narrow = e(op->getOperand(0));
  Scalar x = isSigned ? narrow.signedTo(e.getI32Type()) : narrow.unsignedTo(e.getI32Type());
  const int64_t size = static_cast<int64_t>((isSigned ? divisor.abs() : divisor).getZExtValue());
  const unsigned bits = bitWidth(narrow.getType()), log = llvm::Log2_64_Ceil(size);
  const unsigned shift = bits + log - (isSigned ? 1 : 0);
  const int64_t factor = (int64_t{1} << shift) / size + 1;
  Scalar quotient =
      isSigned ? e.fold<arith::ShRSIOp>(x * factor, e.constant(shift, x.getType())) + (x >> 31)
               : ((x * (factor - (int64_t{1} << bits)) >> bits) + x) >> log;
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return (x - quotient * size).unsignedTo(narrow.getType());
  return (isSigned && divisor.isNegative() ? quotient * -1 : quotient).unsignedTo(narrow.getType());
}

Values sarek::lowerVulkanInteger(Emitter &e, Operation *op, const Target &) {
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op)) {
    unsigned width = bitWidth(op->getResult(0).getType());
    APInt divisor;
    bool isConstant = matchPattern(op->getOperand(1), m_ConstantInt(&divisor));
    if (width == 64 && !isConstant)
      return {divideWide(e, op)};
    if ((width == 8 || width == 16) && isConstant && !divisor.isZero())
      return {divideNarrow(e, op, divisor)};
  }
  Scalar a = e(op->getOperand(0));
  auto b = [&] { return e(op->getOperand(1)); };
  bool isBit = a.getType().isInteger(1);
  return TypeSwitch<Operation *, Values>(op)
      // NVIDIA's OpSRem is wrong for negative operands, and upstream's stand-in for the minimum.
      .Case([&](arith::RemSIOp) -> Values { return {isBit ? a ^ a : a - a / b() * b()}; })
      .Case([&](math::CtPopOp) -> Values { return {countOnes(e, a)}; })
      .Case([&](math::CountLeadingZerosOp) -> Values { return {countLeadingZeros(e, a)}; })
      .Case([&](math::CountTrailingZerosOp) -> Values {
        Scalar unset = ~a;
        return {isBit ? unset : countOnes(e, (a - 1) & unset)};
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(
          [&](auto) { return multiplyExtended(e, a, b(), isa<arith::MulSIExtendedOp>(op)); })
      .Default([&](Operation *) {
        Value wide = isBit ? widenBitOp(e, op) : Value();
        return wide ? Values{wide} : Values();
      });
}
