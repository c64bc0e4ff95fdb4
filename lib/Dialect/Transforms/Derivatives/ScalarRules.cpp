#include "Dialect/Transforms/Derivatives/ScalarRules.h"

#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace sarek;

bool sarek::isFlatIn(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<CheckOp, math::CopySignOp, math::FPowIOp>(op))
    return operand.getOperandNumber() != 0;
  if (isa<arith::SelectOp, SurrogateOp>(op))
    return operand.getOperandNumber() == 0;
  return isa<StopGradientOp, arith::CmpFOp, arith::CmpIOp, arith::FPToSIOp, arith::FPToUIOp,
             arith::SIToFPOp, arith::UIToFPOp, math::CeilOp, math::FloorOp, math::RoundOp,
             math::RoundEvenOp, math::TruncOp, math::IsFiniteOp, math::IsInfOp, math::IsNaNOp,
             math::IsNormalOp>(op);
}

Real sarek::scale(Emitter &e, Value seed, Value slope, bool isSymmetric) {
  return {e, e.make<ScaleOp>(seed.getType(), seed, slope, isSymmetric)};
}

bool sarek::isMinOrMax(Operation *op) {
  return isa<arith::MaximumFOp, arith::MaxNumFOp, arith::MinimumFOp, arith::MinNumFOp>(op);
}

Scalar sarek::beats(Operation *extreme, Real a, Real b) {
  Scalar wins = isa<arith::MaximumFOp, arith::MaxNumFOp>(extreme) ? a > b : a < b;
  if (isa<arith::MaximumFOp, arith::MinimumFOp>(extreme))
    return wins;
  Scalar isNumber = ~a.isNaN();
  return wins | (isNumber & b.isNaN());
}

/// Rules that divide by the same value share this.
static Real inverse(Real x) { return x.like(1) / x; }

namespace {

/// What a rule knows: `x` is the operand in question, and `y` the result.
struct Site {
  Real operand(unsigned number) const { return {e, op->getOperand(number)}; }
  Real other() const { return operand(1 - which); }
  Real times(Real slope) const { return scale(e, seed, slope); }
  Real over(Real divisor) const { return times(inverse(divisor)); }
  Real onlyIf(Value condition, Real share) const { return x.like(0).unless(condition, share); }

  template <typename Op, typename... Operands>
  Real apply(Operands... operands) const {
    return {e, e.make<Op>(Value(operands)...)};
  }

  Emitter &e;
  Operation *op;
  unsigned which, result;
  Real seed, x, y;
};

using Rule = Real (*)(const Site &);

} // namespace

/// All of `seed` for a winner, none for a loser, and half in a tie.
static Real shareOfContest(Real seed, Value wins, Value loses) {
  return (seed * 0.5).unless(wins, seed).unless(loses, 0);
}

static Real ofMinOrMax(const Site &s) {
  Value wins = beats(s.op, s.x, s.other());
  return shareOfContest(s.seed, wins, beats(s.op, s.other(), s.x));
}

/// The op is max(min(value, high), low).
static Real ofClamp(const Site &s) {
  auto contest = [](Real seed, Real greater, Real less) {
    Value wins = greater > less;
    return shareOfContest(seed, wins, greater < less);
  };
  Real value = s.operand(0), low = s.operand(1), high = s.operand(2);
  Real capped = s.apply<arith::MinimumFOp>(value, high);
  if (s.which == 1)
    return contest(s.seed, low, capped);
  return contest(contest(s.seed, capped, low), s.which == 0 ? high : value, s.x);
}

static Real ofPower(const Site &s) {
  Real base = s.operand(0), exponent = s.operand(1);
  Scalar isOfZero = base.eq(0);
  if (s.which == 1)
    return s.times(s.y * s.apply<math::LogOp>(base.unless(isOfZero, 1)));
  // The slope of x^0 is 0 at 0 too.
  Value isConstant = isOfZero & exponent.eq(0);
  return s.times(exponent * s.apply<math::PowFOp>(base, (exponent - 1).unless(isConstant, 0)));
}

static Real ofIntegerPower(const Site &s) {
  Scalar exponent = s.e(s.op->getOperand(1));
  Real factor(s.e, s.e.make<arith::SIToFPOp>(s.x.getType(), exponent));
  if (exponent.getType().getIntOrFloatBitWidth() < 32)
    exponent = exponent.signedTo(s.e.getI32Type());
  Value isVarying = exponent.ne(0);
  return s.times(factor * s.apply<math::FPowIOp>(s.x, s.e.select(isVarying, exponent - 1, 0)));
}

/// A divisor for `a` and `b`, after which the sum of their squares neither overflows nor vanishes.
static Real commonUnit(const Site &s, Real a, Real b) {
  Real first = a.abs(), larger = s.apply<arith::MaximumFOp>(first, b.abs());
  return {s.e, s.e.make<StopGradientOp>(larger.getType(), larger)};
}

/// Infinity over itself counts as 1.
static Real inUnits(Real x, Real unit) {
  Real ratio = x / unit;
  return ratio.unless(x.abs().eq(std::numeric_limits<double>::infinity()), 1);
}

static Real ofAngle(const Site &s) {
  Real unit = commonUnit(s, s.x, s.other());
  Real own = inUnits(s.x, unit), other = inUnits(s.other(), unit);
  Real square = own * own, slope = other / (square + other * other) / unit;
  return s.times(s.which == 0 ? slope : -slope);
}

static Real ofAreaSine(const Site &s) {
  Real unit = commonUnit(s, s.x, s.x.like(1));
  Real own = inUnits(s.x, unit), other = inverse(unit), square = own * own;
  return s.times(other / (square + other * other).sqrt());
}

static Real ofAreaCosine(const Site &s) {
  Real below = (s.x - 1).sqrt();
  return s.over(below * (s.x + 1).sqrt());
}

static Real ofRemainder(const Site &s) {
  return s.which == 0 ? s.seed : s.times(s.apply<math::RoundOp>((s.y - s.other()) / s.x));
}

static Real ofScale(const Site &s) {
  return scale(s.e, s.seed, s.other(), s.which == 1 || cast<ScaleOp>(s.op).getSymmetric());
}

static Real timesSign(const Site &s, Real share) {
  Real positive = s.onlyIf(s.x > 0, share);
  Value isNegative = s.x < 0;
  return positive.unless(isNegative, -share);
}

static Real bell(const Site &s, double sign) {
  return s.times(s.apply<math::ExpOp>(-(s.x * s.x)) * (sign * 2 * std::numbers::inv_sqrtpi));
}

/// 1 - x², without cancellation near 1.
static Real oneMinusSquare(Real x) {
  Real sum = x + 1;
  return (x.like(1) - x) * sum;
}

template <typename... Ops>
static void add(DenseMap<TypeID, Rule> &table, Rule rule) {
  (table.try_emplace(TypeID::get<Ops>(), rule), ...);
}

static DenseMap<TypeID, Rule> makeRules() {
  using namespace arith;
  using namespace math;
  using S = const Site &;
  DenseMap<TypeID, Rule> t;
  add<AddFOp, ExtFOp, TruncFOp, CheckOp, SurrogateOp>(t, [](S s) { return s.seed; });
  add<SubFOp>(t, [](S s) { return s.which == 0 ? s.seed : -s.seed; });
  add<NegFOp>(t, [](S s) { return -s.seed; });
  add<MulFOp>(t, [](S s) { return s.times(s.other()); });
  add<FmaOp>(t, [](S s) { return s.which == 2 ? s.seed : s.times(s.other()); });
  add<DivFOp>(
      t, [](S s) { return s.which == 0 ? s.over(s.other()) : s.times(-(s.y * inverse(s.x))); });
  add<RemFOp>(t, ofRemainder);
  add<ScaleOp>(t, ofScale);
  add<SelectOp>(t, [](S s) {
    Value condition = s.op->getOperand(0);
    return s.which == 1 ? s.onlyIf(condition, s.seed) : s.seed.unless(condition, 0);
  });
  add<MaximumFOp, MaxNumFOp, MinimumFOp, MinNumFOp>(t, ofMinOrMax);
  add<ClampFOp>(t, ofClamp);
  add<AbsFOp>(t, [](S s) { return timesSign(s, s.seed); });
  add<CopySignOp>(t, [](S s) { return timesSign(s, s.seed * s.x.like(1).withSignOf(s.other())); });

  add<SqrtOp>(t, [](S s) { return s.times(inverse(s.y) * 0.5); });
  add<RsqrtOp>(t, [](S s) { return s.times(s.y * -0.5 / s.x); });
  add<CbrtOp>(t, [](S s) { return s.over(s.y * s.y * 3); });
  add<PowFOp>(t, ofPower);
  add<FPowIOp>(t, ofIntegerPower);
  add<ExpOp>(t, [](S s) { return s.times(s.y); });
  add<Exp2Op>(t, [](S s) { return s.times(s.y * std::numbers::ln2); });
  add<ExpM1Op>(t, [](S s) { return s.times(s.apply<ExpOp>(s.x)); });
  add<LogOp>(t, [](S s) { return s.over(s.x); });
  add<Log2Op>(t, [](S s) { return s.over(s.x * std::numbers::ln2); });
  add<Log10Op>(t, [](S s) { return s.over(s.x * std::numbers::ln10); });
  add<Log1pOp>(t, [](S s) { return s.over(s.x + 1); });
  add<ErfOp>(t, [](S s) { return bell(s, 1); });
  add<ErfcOp>(t, [](S s) { return bell(s, -1); });

  add<SinOp>(t, [](S s) { return s.times(s.apply<CosOp>(s.x)); });
  add<CosOp>(t, [](S s) { return s.times(-s.apply<SinOp>(s.x)); });
  add<SincosOp>(t, [](S s) {
    Real twin(s.e, s.op->getResult(1 - s.result));
    return s.times(s.result == 0 ? twin : -twin);
  });
  add<TanOp>(t, [](S s) { return s.times(s.y * s.y + 1); });
  add<AsinOp>(t, [](S s) { return s.over(oneMinusSquare(s.x).sqrt()); });
  add<AcosOp>(t, [](S s) { return s.over(-oneMinusSquare(s.x).sqrt()); });
  add<AtanOp>(t, [](S s) { return s.over(s.x * s.x + 1); });
  add<Atan2Op>(t, ofAngle);
  add<SinhOp>(t, [](S s) { return s.times(s.apply<CoshOp>(s.x)); });
  add<CoshOp>(t, [](S s) { return s.times(s.apply<SinhOp>(s.x)); });
  add<TanhOp>(t, [](S s) { return s.times(oneMinusSquare(s.y)); });
  add<AsinhOp>(t, ofAreaSine);
  add<AcoshOp>(t, ofAreaCosine);
  add<AtanhOp>(t, [](S s) { return s.over(oneMinusSquare(s.x)); });
  return t;
}

static Rule ruleFor(Operation *op) {
  static const DenseMap<TypeID, Rule> rules = makeRules();
  return rules.lookup(op->getName().getTypeID());
}

bool sarek::hasScalarRule(Operation *op) {
  return ruleFor(op) && isa<FloatType>(op->getResult(0).getType());
}

Value sarek::addShare(Emitter &e, Value sum, Value seed, OpResult result, OpOperand &operand,
                      Type type) {
  Operation *op = result.getOwner(), *before = e.getInsertionPoint()->getPrevNode();
  Site site{e,
            op,
            operand.getOperandNumber(),
            result.getResultNumber(),
            {e, seed},
            {e, operand.get()},
            {e, result}};
  Real share = ruleFor(op)(site).to(cast<FloatType>(type));
  if (sum)
    share = Real(e, sum) + share;

  // The derivative may round as freely as the op does.
  constexpr StringLiteral flagsName = "fastmath";
  if (Attribute flags = op->getAttr(flagsName))
    for (Operation *made = e.getInsertionPoint()->getPrevNode(); made != before;
         made = made->getPrevNode())
      if (isa<ScaleOp, arith::ArithFastMathInterface>(made))
        made->setAttr(flagsName, flags);
  return share;
}
