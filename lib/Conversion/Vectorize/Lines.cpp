#include "Conversion/Vectorize/Lines.h"

#include "Dialect/Analysis/VaryingBits.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpIPredicate;
using MaybeLine = std::optional<Line>;

/// Keeps products of strides, factors and widths far from overflowing.
static constexpr int64_t steepest = int64_t{1} << 24;

bool Line::always() const { return matchPattern(holds, m_One()); }

static std::optional<int64_t> constantOf(Line a) {
  APInt value;
  if (a.stride || !a.always() || !matchPattern(a.base, m_ConstantInt(&value)))
    return std::nullopt;
  return value.getSExtValue();
}

Value LineBuilder::both(Value a, Value b) {
  return matchPattern(a, m_Constant()) ? e(b) & a : e(a) & b;
}

Value LineBuilder::either(Value a, Value b) {
  return matchPattern(a, m_Constant()) ? e(b) | a : e(a) | b;
}

Line LineBuilder::flat(Value uniform) { return {uniform, 0, e.constant(1, e.getI1Type())}; }

Verdict LineBuilder::undecided() {
  Value no = e.constant(0, e.getI1Type());
  return {no, no};
}

MaybeLine LineBuilder::make(Value base, int64_t stride, Value holds) {
  Line line = {base, stride, holds};
  if (std::abs(stride) > steepest || !llvm::isIntN(bitWidth(base.getType()), span(line)) ||
      matchPattern(holds, m_Zero()))
    return std::nullopt;
  return line;
}

MaybeLine LineBuilder::scale(Line a, int64_t factor) {
  if (a.stride && (factor > steepest || factor < -steepest))
    return std::nullopt;
  return make(e(a.base) * factor, a.stride * factor, a.holds);
}

Value LineBuilder::doesNotWrap(Line a, bool isSigned) {
  if (!a.stride)
    return a.holds;
  Type type = a.base.getType();
  int64_t greatest = isSigned ? llvm::maxIntN(bitWidth(type)) : -1;
  return both(a.holds, e.fold<arith::CmpIOp>(isSigned ? Predicate::sle : Predicate::ule, lowest(a),
                                             e.constant(greatest - span(a), type)));
}

MaybeLine LineBuilder::resize(Line a, Type type, bool isSigned) {
  bool widens = bitWidth(type) > bitWidth(a.base.getType());
  return make(isSigned ? e(a.base).signedTo(type) : e(a.base).unsignedTo(type), a.stride,
              widens ? doesNotWrap(a, isSigned) : a.holds);
}

/// While a line stays between two multiples, its quotient is flat and its remainder keeps the
/// slope.
MaybeLine LineBuilder::divide(Line a, Line divisor, bool isSigned, bool wantRemainder) {
  std::optional<int64_t> constant = constantOf(divisor);
  if (divisor.stride || !divisor.always() || (constant && *constant <= span(a)))
    return std::nullopt;
  Scalar least = lowest(a), by = e(divisor.base);
  Line remainder = {least.mod(by) + (a.stride < 0 ? span(a) : 0), a.stride, a.holds};
  Value holds = both(doesNotWrap(a, isSigned), allLess(remainder, divisor, false));
  if (isSigned)
    holds = both(holds, (least | by) >= 0);
  return wantRemainder ? make(remainder.base, a.stride, holds) : make(least.floorDiv(by), 0, holds);
}

MaybeLine LineBuilder::apply(Operation *op, ArrayRef<Line> operands) {
  Line a = operands.front(), b = operands.back();
  Type type = op->getResult(0).getType();
  std::optional<int64_t> constant = constantOf(b);
  auto powerOfTwo = [&](int64_t power) { return flat(e.constant(int64_t{1} << power, type)); };
  bool isShift = constant && *constant >= 0 && *constant < bitWidth(type) - 1;
  auto pick = [&](Predicate predicate) { return select(compare(predicate, a, b), a, b); };

  return llvm::TypeSwitch<Operation *, MaybeLine>(op)
      .Case([&](arith::AddIOp) {
        return make(e(a.base) + b.base, a.stride + b.stride, both(a.holds, b.holds));
      })
      .Case([&](arith::SubIOp) {
        return make(e(a.base) - b.base, a.stride - b.stride, both(a.holds, b.holds));
      })
      .Case([&](arith::MulIOp) -> MaybeLine {
        if (constant || constantOf(a))
          return constant ? scale(a, *constant) : scale(b, *constantOf(a));
        if (a.stride && b.stride)
          return std::nullopt;
        if (!a.stride && !b.stride)
          return make(e(a.base) * b.base, 0, both(a.holds, b.holds));
        // A view whose stride is known only at run time is often dense after all.
        auto [sloped, factor] = a.stride ? std::pair(a, b) : std::pair(b, a);
        return make(sloped.base, sloped.stride, both(both(a.holds, b.holds), e(factor.base).eq(1)));
      })
      .Case(
          [&](arith::ShLIOp) { return isShift ? scale(a, int64_t{1} << *constant) : std::nullopt; })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([&](auto) {
        return isShift ? divide(a, powerOfTwo(*constant), isa<arith::ShRSIOp>(op), false)
                       : std::nullopt;
      })
      .Case([&](arith::AndIOp) -> MaybeLine {
        if (!constant || *constant < 0 || !llvm::isMask_64(*constant))
          return std::nullopt;
        return divide(a, powerOfTwo(llvm::countr_one<uint64_t>(*constant)), false, true);
      })
      .Case([&](arith::DivUIOp) { return divide(a, b, false, false); })
      .Case([&](arith::RemUIOp) { return divide(a, b, false, true); })
      .Case<arith::DivSIOp, arith::FloorDivSIOp>([&](auto) { return divide(a, b, true, false); })
      .Case([&](arith::RemSIOp) { return divide(a, b, true, true); })
      .Case<arith::ExtSIOp, arith::IndexCastOp>([&](auto) { return resize(a, type, true); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp, arith::TruncIOp>(
          [&](auto) { return resize(a, type, false); })
      .Case([&](arith::MinSIOp) { return pick(Predicate::sle); })
      .Case([&](arith::MinUIOp) { return pick(Predicate::ule); })
      .Case([&](arith::MaxSIOp) { return pick(Predicate::sge); })
      .Case([&](arith::MaxUIOp) { return pick(Predicate::uge); })
      .Default(std::nullopt);
}

std::optional<Verdict> LineBuilder::apply(Operation *op, Verdict a, Verdict b) {
  if (isa<arith::AndIOp>(op))
    return Verdict{both(a.allTrue, b.allTrue), either(a.allFalse, b.allFalse)};
  if (isa<arith::OrIOp>(op))
    return Verdict{either(a.allTrue, b.allTrue), both(a.allFalse, b.allFalse)};
  if (isa<arith::XOrIOp>(op))
    return Verdict{either(both(a.allTrue, b.allFalse), both(a.allFalse, b.allTrue)),
                   either(both(a.allTrue, b.allTrue), both(a.allFalse, b.allFalse))};
  return std::nullopt;
}

/// The span is taken off the limit, saturating. That is one comparison against a number that loops
/// can hoist, and it also rules out that `a` wraps.
Value LineBuilder::allLess(Line a, Line b, bool isSigned) {
  Type type = a.base.getType();
  Scalar limit = lowest(b);
  if (a.stride && isSigned)
    limit = limit.max(llvm::minIntN(bitWidth(type)) + span(a)) - span(a);
  else if (a.stride)
    limit = e.fold<arith::MaxUIOp>(limit, e.constant(span(a), type)) - span(a);
  Value less = isSigned ? lowest(a) < limit : lowest(a).isBelow(limit);
  return both(both(a.holds, doesNotWrap(b, isSigned)), less);
}

Value LineBuilder::allAtMost(Line a, Line b, bool isSigned) {
  Value atMost = e.fold<arith::CmpIOp>(isSigned ? Predicate::sle : Predicate::ule,
                                       lowest(a) + span(a), lowest(b));
  return both(both(doesNotWrap(a, isSigned), doesNotWrap(b, isSigned)), atMost);
}

Verdict LineBuilder::compare(Predicate predicate, Line a, Line b) {
  using enum Predicate;
  if (predicate == eq || predicate == ne) {
    Verdict equal = {undecided().allTrue, either(allLess(a, b, false), allLess(b, a, false))};
    if (a.stride == b.stride)
      equal.allTrue = both(both(a.holds, b.holds), e(a.base).eq(b.base));
    return predicate == eq ? equal : !equal;
  }
  if (llvm::is_contained({sgt, ugt, sle, ule}, predicate))
    std::swap(a, b);
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  Verdict less = {allLess(a, b, isSigned), allAtMost(b, a, isSigned)};
  return llvm::is_contained({slt, ult, sgt, ugt}, predicate) ? less : !less;
}

MaybeLine LineBuilder::select(Verdict condition, MaybeLine a, MaybeLine b) {
  if (a && b && a->stride == b->stride)
    return make(e.select(condition.allTrue, a->base, b->base), a->stride,
                either(both(condition.allTrue, a->holds), both(condition.allFalse, b->holds)));
  // A flat side is a clamp, which few vectors meet.
  if (a && a->stride)
    return make(a->base, a->stride, both(condition.allTrue, a->holds));
  if (b && b->stride)
    return make(b->base, b->stride, both(condition.allFalse, b->holds));
  return std::nullopt;
}
