// What each op says about its result.
#include "Dialect/Analysis/IndexForms.h"

#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

IndexForms::Scope::Scope(IndexForms &analysis)
    : analysis(analysis), facts(analysis.prover), forms(analysis.forms),
      exactValues(analysis.exactValues), sizes(analysis.sizes), launched(analysis.launched) {}

IndexForms::Step::Step(IndexForms &analysis) : analysis(analysis) {
  analysis.work = analysis.depth++ == 0 ? 0 : analysis.work + 1;
}

bool IndexForms::Step::isTooMany() const {
  constexpr unsigned deepest = 48, mostWork = 256;
  return analysis.depth > deepest || analysis.work > mostWork;
}

unsigned IndexForms::widthOf(Value integer) {
  return integer.getType().isIndex() ? 64 : integer.getType().getIntOrFloatBitWidth();
}

unsigned IndexForms::levelOf(Value value) const { return levelOf(value.getParentRegion()); }

/// A kernel counts as nested in its launch.
unsigned IndexForms::levelOf(Region *region) const {
  unsigned level = 0;
  for (; region; ++level)
    region = (isa<KernelOp>(region->getParentOp()) ? launched->getParentRegion()
                                                   : region->getParentRegion());
  return level;
}

void IndexForms::allowPremises(Operation *op) {
  prover.allowPremises(levelOf(op->getParentRegion()));
}

Unknown IndexForms::addUnknown(Meaning meaning, unsigned level, Number least, Number greatest) {
  meanings.push_back(std::move(meaning));
  return prover.addUnknown(level, least, greatest);
}

Unknown IndexForms::addUnknown(Value value) {
  Number half = powerOfTwo(widthOf(value) - 1);
  Unknown unknown = addUnknown(value, levelOf(value), -half, half - 1);
  forms.insert(value, unknown);
  exactValues.insert(value, unknown);
  return unknown;
}

void IndexForms::boundBetween(Unknown unknown, const Polynomial &least, const Polynomial &greatest,
                              const Premise &given) {
  prover.bound({unknown - least, given});
  prover.bound({greatest - unknown, given});
}

Polynomial IndexForms::formOf(Value value) {
  if (forms.count(value))
    return forms.lookup(value);
  Step step(*this);
  if (step.isTooMany())
    return addUnknown(value);
  Polynomial form = describe(value);
  if (form.isLost())
    return addUnknown(value);
  forms.insert(value, form);
  return form;
}

Polynomial IndexForms::exact(Value value) {
  Polynomial form = formOf(value);
  if (exactValues.count(value))
    return exactValues.lookup(value);
  Number half = powerOfTwo(widthOf(value) - 1);
  Premise isAbove = prover.atMost(-half, form);
  Premise fits = isAbove.isNever() ? isAbove : isAbove & prover.atMost(form, half - 1);
  if (fits.isAlways()) {
    exactValues.insert(value, form);
    return form;
  }
  Unknown unknown = addUnknown(value);
  // What wraps only from the top becomes less.
  prover.bound({unknown - form, fits});
  prover.bound({form - unknown, isAbove});
  return unknown;
}

Polynomial IndexForms::sizeOf(Value array, unsigned dimension) {
  auto type = cast<ShapedType>(array.getType());
  if (!type.isDynamicDim(dimension))
    return type.getDimSize(dimension);
  if (sizes.count({array, dimension}))
    return sizes.lookup({array, dimension});

  Step step(*this);
  Operation *source = step.isTooMany() ? nullptr : array.getDefiningOp();
  auto argument = dyn_cast<BlockArgument>(array);
  Operation *owner = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (isa_and_present<KernelOp>(owner))
    return sizeOf(launched.getArguments()[argument.getArgNumber()], dimension);
  if (auto derivative = dyn_cast_if_present<DeriveOp>(owner))
    return sizeOf(derivative.getInputs()[argument.getArgNumber()], dimension);
  if (isa_and_present<memref::CastOp, tensor::CastOp, bufferization::ToBufferOp,
                      bufferization::ToTensorOp>(source) &&
      cast<ShapedType>(source->getOperand(0).getType()).hasRank())
    return sizeOf(source->getOperand(0), dimension);
  if (isa_and_present<memref::AllocOp, memref::AllocaOp, tensor::EmptyOp>(source))
    return exact(source->getOperand(type.getDynamicDimIndex(dimension)));
  if (auto loop = dyn_cast_if_present<FusedOp>(source))
    if (dimension < loop.getSizes().size() &&
        !loop.isTotal(cast<OpResult>(array).getResultNumber()))
      return exact(loop.getSizes()[dimension]);

  // An input of rank 1 is in memory, which bounds its size. An empty matrix has no such bound.
  bool isInMemory = type.getRank() == 1 && isa_and_present<func::FuncOp>(owner);
  Unknown size =
      addUnknown(Size{array, dimension}, levelOf(array), 0, powerOfTwo(isInMemory ? 57 : 63) - 1);
  sizes.insert({array, dimension}, size);
  return size;
}

Polynomial IndexForms::divide(const Polynomial &dividend, Number divisor) {
  if (dividend.isLost())
    return dividend;
  if (dividend.isConstant())
    return floorDivide(dividend.constant(), divisor);
  Number far = powerOfTwo(64);
  Unknown quotient = addUnknown(Quotient{dividend, divisor}, dividend.lead().level, -far, far);
  Polynomial remainder = dividend - Polynomial(divisor) * quotient;
  prover.bound({remainder});
  prover.bound({divisor - 1 - remainder});
  return quotient;
}

Polynomial IndexForms::describe(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op) {
    auto argument = cast<BlockArgument>(value);
    if (!isa<KernelOp>(argument.getOwner()->getParentOp()))
      return addUnknown(value);
    Polynomial passed = exact(launched.getArguments()[argument.getArgNumber()]);
    exactValues.insert(value, passed);
    return passed;
  }
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant.getSExtValue();

  auto operand = [&](unsigned number) { return formOf(op->getOperand(number)); };
  auto isNarrowing = [&] { return widthOf(value) <= widthOf(op->getOperand(0)); };
  return TypeSwitch<Operation *, Polynomial>(op)
      // A check that nothing uses may vanish, so its condition is not a fact.
      .Case([&](CheckOp check) { return exact(check.getValue()); })
      .Case([&](arith::AddIOp) { return operand(0) + operand(1); })
      .Case([&](arith::SubIOp) { return operand(0) - operand(1); })
      .Case([&](arith::MulIOp) { return operand(0) * operand(1); })
      .Case<arith::TruncIOp, arith::ExtSIOp, arith::IndexCastOp>(
          [&](auto cast) { return isNarrowing() ? operand(0) : exact(cast.getIn()); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto cast) {
        return isNarrowing() ? operand(0) : describeUnsigned(value, cast.getIn());
      })
      .Case<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>([&](auto) { return describeShift(op); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp, arith::CeilDivSIOp,
            arith::CeilDivUIOp>(
          [&](auto division) { return describeQuotient(op, exact(division.getRhs())); })
      .Case<arith::RemSIOp, arith::RemUIOp>([&](auto) { return describeRemainder(op); })
      .Case<arith::AndIOp, arith::OrIOp, arith::XOrIOp>([&](auto) { return describeBitwise(op); })
      .Case<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(
          [&](auto) { return describeExtreme(op); })
      .Case([&](arith::SelectOp select) { return describeSelect(select); })
      .Case<tensor::DimOp, memref::DimOp>([&](auto dim) -> Polynomial {
        auto type = cast<ShapedType>(dim.getSource().getType());
        std::optional<int64_t> dimension = dim.getConstantIndex();
        if (!dimension || !type.hasRank() || *dimension < 0 || *dimension >= type.getRank())
          return addUnknown(value);
        return sizeOf(dim.getSource(), *dimension);
      })
      .Case<GlobalIdOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp>(
          [&](auto position) { return describePosition(op, position.getAxis()); })
      .Default([&](Operation *) { return addUnknown(value); });
}

Polynomial IndexForms::describeUnsigned(Value result, Value narrow) {
  Polynomial x = exact(narrow);
  Premise same = isNotNegative(x);
  if (same.isAlways())
    return x;
  Unknown wide = addUnknown(result, levelOf(result), 0, powerOfTwo(widthOf(narrow)) - 1);
  boundBetween(wide, x, x, same);
  return wide;
}

Polynomial IndexForms::describeShift(Operation *op) {
  Value result = op->getResult(0);
  Polynomial count = exact(op->getOperand(1));
  if (count.isConstant() && count.constant() >= 0 && count.constant() < widthOf(result)) {
    Number factor = powerOfTwo(static_cast<int64_t>(count.constant()));
    return isa<arith::ShLIOp>(op) ? formOf(op->getOperand(0)) * factor
                                  : describeQuotient(op, factor);
  }
  if (isa<arith::ShLIOp>(op))
    return addUnknown(result);
  Polynomial x = exact(op->getOperand(0));
  Premise shrinks =
      isNotNegative(x) & isNotNegative(count) & prover.atMost(count, widthOf(result) - 1);
  Unknown shifted = addUnknown(result);
  boundBetween(shifted, 0, x, shrinks);
  return shifted;
}

Polynomial IndexForms::describeQuotient(Operation *op, const Polynomial &divisor) {
  Value result = op->getResult(0);
  Polynomial x = exact(op->getOperand(0));
  Premise isPositive = prover.atMost(1, divisor), isNatural = isPositive & isNotNegative(x);
  bool rounds = isa<arith::FloorDivSIOp, arith::CeilDivSIOp, arith::ShRSIOp>(op);

  Unknown quotient = addUnknown(result);
  if (isa<arith::DivUIOp, arith::ShRUIOp>(op) && divisor.isConstant() && divisor.constant() > 1)
    boundBetween(quotient, 0, (powerOfTwo(widthOf(result)) - 1) / divisor.constant(),
                 Premise::always());
  boundBetween(quotient, 0, x, isNatural);
  Polynomial remainder = x - divisor * quotient;
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    remainder = remainder * -1;
  prover.bound({remainder, rounds ? isPositive : isNatural});
  prover.bound({divisor - 1 - remainder, rounds ? isPositive : isNatural});
  return quotient;
}

Polynomial IndexForms::describeRemainder(Operation *op) {
  Polynomial x = exact(op->getOperand(0)), divisor = exact(op->getOperand(1));
  Premise isPositive = prover.atMost(1, divisor), isNatural = isNotNegative(x);
  Unknown remainder = addUnknown(op->getResult(0));
  boundBetween(remainder, isa<arith::RemUIOp>(op) ? 0 : 1 - divisor, divisor - 1, isPositive);
  boundBetween(remainder, 0, x, isNatural);
  return remainder;
}

Polynomial IndexForms::describeBitwise(Operation *op) {
  Polynomial a = exact(op->getOperand(0)), b = exact(op->getOperand(1));
  if (isa<arith::XOrIOp>(op) && b.isConstant() && b.constant() == -1)
    return -1 - a;
  Premise aIsNatural = isNotNegative(a), bIsNatural = isNotNegative(b);
  Unknown bits = addUnknown(op->getResult(0));
  if (isa<arith::AndIOp>(op)) {
    boundBetween(bits, 0, a, aIsNatural);
    boundBetween(bits, 0, b, bIsNatural);
    return bits;
  }
  Premise areNatural = aIsNatural & bIsNatural;
  boundBetween(bits, 0, a + b, areNatural);
  if (areNatural.isAlways()) {
    unsigned needed = *llvm::partition_point(llvm::seq(widthOf(op->getResult(0))), [&](unsigned n) {
      Number greatest = powerOfTwo(n) - 1;
      return n + 1 < widthOf(op->getResult(0)) &&
             !(prover.atMost(a, greatest).isAlways() && prover.atMost(b, greatest).isAlways());
    });
    prover.bound({Polynomial(powerOfTwo(needed) - 1) - bits});
  }
  return bits;
}

Polynomial IndexForms::describeExtreme(Operation *op) {
  Polynomial a = exact(op->getOperand(0)), b = exact(op->getOperand(1));
  Unknown chosen = addUnknown(op->getResult(0));
  if (isa<arith::MinUIOp, arith::MaxUIOp>(op)) {
    prover.setCases(chosen, {{a}, {b}});
    if (isa<arith::MinUIOp>(op))
      for (const Polynomial &limit : {a, b})
        boundBetween(chosen, 0, limit, isNotNegative(limit));
    return chosen;
  }
  int64_t sign = isa<arith::MaxSIOp>(op) ? 1 : -1;
  prover.setCases(chosen, {{a, {{(a - b) * sign}}}, {b, {{(b - a) * sign}}}});
  for (const Polynomial &limit : {a, b})
    prover.bound({(chosen - limit) * sign});
  return chosen;
}

Polynomial IndexForms::describeSelect(arith::SelectOp select) {
  Value condition = select.getCondition();
  Premise isTrue = holds(condition, true);
  if (isTrue.isAlways())
    return exact(select.getTrueValue());
  Premise isFalse = holds(condition, false);
  if (isFalse.isAlways())
    return exact(select.getFalseValue());

  Case then{exact(select.getTrueValue()), consequences(condition, true)};
  Case otherwise{exact(select.getFalseValue()), consequences(condition, false)};
  Unknown chosen = addUnknown(select);
  boundBetween(chosen, then.value, then.value, isTrue);
  boundBetween(chosen, otherwise.value, otherwise.value, isFalse);
  prover.setCases(chosen, {then, otherwise});
  return chosen;
}

Polynomial IndexForms::describePosition(Operation *op, Axis axis) {
  auto along = static_cast<unsigned>(axis);
  if (!launched || (launched.isRange() && !isa<GlobalIdOp>(op)))
    return addUnknown(op->getResult(0));
  int64_t threads = launched.isRange() ? 1 : launched.getBlockShape()[along];
  if (isa<GlobalIdOp>(op))
    return blockIds[along] * threads + threadIds[along];
  if (isa<ThreadIdOp>(op))
    return threadIds[along];
  if (isa<BlockIdOp>(op))
    return blockIds[along];
  if (isa<BlockDimOp>(op))
    return threads;
  return along < launched.getSizes().size() ? exact(launched.getSizes()[along]) : 1;
}
