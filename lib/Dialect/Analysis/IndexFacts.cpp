// What conditions and loops say about the values under them.
#include "Dialect/Analysis/IndexForms.h"

#include "Sarek/IR/CheckOps.h"

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpIPredicate;

namespace {

/// A comparison as `==`, `!=`, or `left + gap <= right`.
struct Comparison {
  Comparison(arith::CmpIOp op, bool expected) : left(op.getLhs()), right(op.getRhs()) {
    using enum Predicate;
    predicate = expected ? op.getPredicate() : arith::invertPredicate(op.getPredicate());
    if (llvm::is_contained({sgt, sge, ugt, uge}, predicate))
      std::swap(left, right);
    gap = llvm::is_contained({slt, sgt, ult, ugt}, predicate) ? 1 : 0;
    isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, predicate);
  }

  Value left, right;
  Predicate predicate;
  int64_t gap;
  bool isUnsigned;
};

} // namespace

/// The operand of `not`, which is written as `xori` with true.
static Value negated(Value condition) {
  auto flip = condition.getDefiningOp<arith::XOrIOp>();
  return flip && matchPattern(flip.getRhs(), m_One()) ? flip.getLhs() : Value();
}

/// Whether the op gives `outcome` only if both its operands are `outcome`.
static bool needsBoth(Operation *op, bool outcome) {
  return outcome ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op);
}

Premise IndexForms::holds(Value condition, bool expected) {
  Step step(*this);
  Operation *op = condition.getDefiningOp();
  if (!op || step.isTooMany())
    return Premise::never();
  if (APInt constant; matchPattern(condition, m_ConstantInt(&constant)))
    return constant.isOne() == expected ? Premise::always() : Premise::never();
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return holds(comparison, expected);
  if (Value opposite = negated(condition))
    return holds(opposite, !expected);
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Premise then = holds(select.getTrueValue(), expected);
    Premise otherwise = holds(select.getFalseValue(), expected);
    return (then & (otherwise | holds(select.getCondition(), true))) |
           (otherwise & holds(select.getCondition(), false));
  }
  if (!isa<arith::AndIOp, arith::OrIOp>(op))
    return Premise::never();
  Premise a = holds(op->getOperand(0), expected), b = holds(op->getOperand(1), expected);
  return needsBoth(op, expected) ? a & b : a | b;
}

Premise IndexForms::holds(arith::CmpIOp op, bool expected) {
  Comparison c(op, expected);
  Polynomial right = exact(c.right), left = exact(c.left);
  if (c.predicate == Predicate::eq)
    return prover.atMost(left, right) & prover.atMost(right, left);
  if (c.predicate == Predicate::ne)
    return prover.atMost(left + 1, right) | prover.atMost(right + 1, left);
  Premise isSigned = c.isUnsigned ? isNotNegative(left) : Premise::always();
  return isSigned.isNever() ? isSigned : isSigned & prover.atMost(left + c.gap, right);
}

std::vector<Fact> IndexForms::consequences(Value condition, bool expected) {
  Step step(*this);
  Operation *op = condition.getDefiningOp();
  if (!op || step.isTooMany())
    return {};
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return consequences(comparison, expected);
  if (Value opposite = negated(condition))
    return consequences(opposite, !expected);
  if (!needsBoth(op, expected))
    return {};
  std::vector<Fact> facts = consequences(op->getOperand(0), expected);
  llvm::append_range(facts, consequences(op->getOperand(1), expected));
  return facts;
}

std::vector<Fact> IndexForms::consequences(arith::CmpIOp op, bool expected) {
  Comparison c(op, expected);
  Polynomial right = exact(c.right), left = exact(c.left);
  if (c.predicate == Predicate::eq)
    return {{right - left}, {left - right}};
  if (c.predicate == Predicate::ne)
    return {{right - left - 1, prover.atMost(left, right)},
            {left - right - 1, prover.atMost(right, left)}};
  if (!c.isUnsigned)
    return {{right - left - c.gap}};
  Premise isSigned = isNotNegative(right);
  return {{left, isSigned}, {right - left - c.gap, isSigned}};
}

void IndexForms::assume(Value condition, bool expected) {
  for (const Fact &fact : consequences(condition, expected))
    prover.learn(fact);
}

void IndexForms::enterBody(FusedOp loop) {
  for (auto [index, size] : llvm::zip_equal(loop.getIndices(), loop.getSizes())) {
    Polynomial count = exact(size);
    Unknown point = addUnknown(index, levelOf(index), 0, powerOfTwo(63) - 2);
    forms.insert(index, point);
    prover.learn({count - 1 - point});
  }
}

void IndexForms::enterKernel(LaunchOp launch, KernelOp kernel) {
  launched = launch;
  unsigned level = levelOf(&kernel.getBody());
  for (unsigned axis : llvm::seq(3U)) {
    blockIds[axis] = threadIds[axis] = 0;
    if (axis < launch.getSizes().size()) {
      Polynomial blocks = exact(launch.getSizes()[axis]);
      blockIds[axis] = addUnknown(Value(), level, 0, powerOfTwo(63) - 2);
      prover.learn({blocks - 1 - blockIds[axis]});
    }
    if (int64_t threads = launch.isRange() ? 1 : launch.getBlockShape()[axis]; threads > 1)
      threadIds[axis] = addUnknown(Value(), level, 0, threads - 1);
  }
}

// A loop's counter does not wrap: its iterations are counted before it starts.
void IndexForms::enterBody(scf::ForOp loop) {
  Polynomial from = exact(loop.getLowerBound()), to = exact(loop.getUpperBound());
  Polynomial step = exact(loop.getStep());
  Premise isSigned = Premise::always();
  if (loop.getUnsignedCmp())
    isSigned = isNotNegative(from) & isNotNegative(to);
  Polynomial last = to - 1;
  if (step.isConstant() && step.constant() > 1)
    last = from + step * divide(to - 1 - from, step.constant());

  Unknown counter = addUnknown(loop.getInductionVar());
  prover.learn({counter - from, isSigned});
  prover.learn({to - 1 - counter, isSigned});
  prover.learn({last - counter, isSigned});
  for (auto [carried, initial, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getInitArgs(), loop.getYieldedValues()))
    boundCarried(carried, initial, next, [] {});
}

void IndexForms::enterLoop(scf::WhileOp loop) {
  for (auto [carried, initial, next] :
       llvm::zip_equal(loop.getBeforeArguments(), loop.getInits(), loop.getYieldOp().getOperands()))
    boundCarried(carried, initial, next, [&] { enterBody(loop); });
}

// The body cannot see the values that it is given, so each argument is an unknown equal to one.
void IndexForms::enterBody(scf::WhileOp loop) {
  scf::ConditionOp test = loop.getConditionOp();
  assume(test.getCondition());
  for (auto [argument, given] : llvm::zip_equal(loop.getAfterArguments(), test.getArgs()))
    if (argument.getType().isIntOrIndex()) {
      Polynomial same = exact(given);
      boundBetween(addUnknown(argument), same, same, Premise::always());
    }
}

void IndexForms::boundCarried(BlockArgument carried, Value initial, Value next,
                              function_ref<void()> enterIteration) {
  // The proof looks ahead once for each value, which a wide loop would make quadratic.
  constexpr unsigned mostCarried = 16;
  if (carried.getArgNumber() > mostCarried || !carried.getType().isIntOrIndex() ||
      !isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp, arith::DivUIOp,
                       arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(next.getDefiningOp()))
    return;
  Polynomial first = exact(initial);
  // It may have been met, and taken for an unknown, while looking at another carried value.
  Polynomial now = exact(carried);

  // By induction: bounds that hold at first, and that an iteration keeps, always hold.
  auto tryBounds = [&](std::optional<Polynomial> least, std::optional<Polynomial> greatest) {
    auto assumeBounds = [&](const Premise &given) {
      if (least)
        prover.learn({now - *least, given});
      if (greatest)
        prover.learn({*greatest - now, given});
    };
    auto areWithin = [&](const Polynomial &value) {
      return (least ? prover.atMost(*least, value) : Premise::always()) &
             (greatest ? prover.atMost(value, *greatest) : Premise::always());
    };
    Premise proof = areWithin(first);
    if (!proof.isNever()) {
      Scope hypothesis(*this);
      assumeBounds(Premise::always());
      enterIteration();
      proof = proof & areWithin(exact(next));
    }
    assumeBounds(proof);
    return proof.isAlways();
  };
  if (!tryBounds(first, std::nullopt) && !tryBounds(0, first))
    tryBounds(std::nullopt, first);
}
