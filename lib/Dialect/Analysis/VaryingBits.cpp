#include "Dialect/Analysis/VaryingBits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using Bits = VaryingBits;

unsigned sarek::bitWidth(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

static uint64_t upToHighest(uint64_t bits) {
  return llvm::maskTrailingOnes<uint64_t>(llvm::bit_width(bits));
}

static uint64_t fromLowest(uint64_t bits) { return bits | (0 - bits); }

Bits Bits::plus(Bits other) const {
  uint64_t carries = ones & other.ones, either = varying | other.varying;
  return {.varying = carries & upToHighest(either) ? all : either,
          .ones = carries ? fromLowest(ones | other.ones) : ones | other.ones};
}

Bits Bits::anyMultiple() const { return {.varying = varying ? all : 0, .ones = fromLowest(ones)}; }

Bits Bits::join(Bits other) const {
  if (*this == other)
    return other;
  uint64_t either = varying | other.varying;
  return {.varying = either > address ? all : either, .ones = fromLowest(ones | other.ones)};
}

Bits Bits::as(Type type) const {
  if (isa<MemRefType>(type))
    return {.varying = varying};
  if (!type.isIntOrIndex())
    return varyingIf(varying);
  uint64_t kept = ones & llvm::maskTrailingOnes<uint64_t>(bitWidth(type));
  return {varying & kept, kept, isConstant};
}

static Bits extendSign(Bits a, unsigned width) {
  return {static_cast<uint64_t>(llvm::SignExtend64(a.varying, width)),
          static_cast<uint64_t>(llvm::SignExtend64(a.ones, width)), a.isConstant};
}

static bool isPowerOfTwo(Bits a) { return a.isConstant && llvm::has_single_bit(a.ones); }

static Bits multiply(Bits a, Bits b) {
  if (isPowerOfTwo(a) && !isPowerOfTwo(b))
    std::swap(a, b);
  if (isPowerOfTwo(b))
    return {a.varying * b.ones, a.ones * b.ones, a.isConstant};
  return {.varying = a.varying | b.varying ? Bits::all : 0,
          .ones = fromLowest(fromLowest(a.ones) * fromLowest(b.ones))};
}

/// Whether no multiple of `b` separates one thread's `a` from another's.
static bool staysBetweenMultiples(Bits a, Bits b) {
  return !b.varying && !(upToHighest(a.varying) & b.ones);
}

static Bits divide(Bits a, Bits b) {
  if (isPowerOfTwo(b))
    return {a.varying / b.ones, a.ones / b.ones, a.isConstant};
  return Bits::varyingIf(!staysBetweenMultiples(a, b));
}

static Bits compare(arith::CmpIPredicate predicate, Bits a, Bits b) {
  using enum arith::CmpIPredicate;
  if (predicate == eq || predicate == ne)
    return Bits::varyingIf(a.varying | b.varying);
  if (llvm::is_contained({sgt, ugt, sle, ule}, predicate))
    std::swap(a, b);
  // What is left is `a < b` or its opposite.
  bool same = staysBetweenMultiples(a, b) ||
              (a.isConstant && staysBetweenMultiples(b, Bits::constant(a.ones + 1)));
  return Bits::varyingIf(!same);
}

Bits Bits::of(Operation *op, ArrayRef<Bits> operands) {
  if (APInt value; op->getResult(0).getType().isIntOrIndex() &&
                   matchPattern(op->getResult(0), m_ConstantInt(&value)))
    return constant(value.getZExtValue());
  Bits unknown = varyingIf(llvm::any_of(operands, [](Bits operand) { return operand.varying; }));
  if (operands.empty() || !op->getOperand(0).getType().isIntOrIndex())
    return unknown;

  Bits a = operands.front(), b = operands.back();
  unsigned width = bitWidth(op->getOperand(0).getType());
  bool isShift = b.isConstant && b.ones < width;
  bool notNegative = !((a.ones | b.ones) >> (width - 1));
  return llvm::TypeSwitch<Operation *, Bits>(op)
      .Case([&](arith::AddIOp) { return a.plus(b); })
      .Case([&](arith::MulIOp) { return multiply(a, b); })
      .Case([&](arith::AndIOp) -> Bits {
        return {a.varying | b.varying, a.ones & b.ones, a.isConstant && b.isConstant};
      })
      .Case<arith::OrIOp, arith::XOrIOp>(
          [&](auto) -> Bits { return {a.varying | b.varying, a.ones | b.ones}; })
      .Case(
          [&](arith::ShLIOp) { return isShift ? multiply(a, constant(1ULL << b.ones)) : unknown; })
      .Case([&](arith::ShRUIOp) { return isShift ? divide(a, constant(1ULL << b.ones)) : unknown; })
      .Case([&](arith::ShRSIOp) { return isShift ? varyingIf(a.varying >> b.ones) : unknown; })
      .Case([&](arith::DivUIOp) { return divide(a, b); })
      .Case<arith::DivSIOp, arith::FloorDivSIOp>(
          [&](auto) { return notNegative ? divide(a, b) : unknown; })
      .Case<arith::RemUIOp, arith::RemSIOp>([&](auto) -> Bits {
        if (isPowerOfTwo(b) && (notNegative || isa<arith::RemUIOp>(op)))
          return {a.varying, a.ones & (b.ones - 1)};
        return unknown;
      })
      .Case<arith::TruncIOp, arith::ExtUIOp, arith::IndexCastUIOp>([&](auto) { return a; })
      .Case<arith::ExtSIOp, arith::IndexCastOp>([&](auto) { return extendSign(a, width); })
      .Case([&](arith::CmpIOp comparison) {
        bool signVaries = (a.varying | b.varying) >> (width - 1);
        return signVaries ? unknown : compare(comparison.getPredicate(), a, b);
      })
      .Default(unknown);
}
