#include "Dialect/Transforms/Derivatives/Forward.h"

#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Views.h"
#include "Dialect/Transforms/Derivatives/Loops.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

Values sarek::applyRule(Emitter &e, Region &rule, ValueRange seeds) {
  auto custom = cast<CustomOp>(rule.getParentOp());
  ValueRange seeded = custom.getInputs(), targets = custom.getResults();
  Values arguments = concatenate(seeded, targets);
  if (&rule == &custom.getVjp())
    std::swap(seeded, targets);
  for (auto [value, seed] : llvm::zip_equal(seeded, seeds))
    arguments.push_back(seed                           ? castTo(e, seed, value.getType())
                        : holdsFloats(value.getType()) ? zeroLike(e, value)
                                                       : value);

  // As one op, its launches stay with the values that they compute.
  auto applied = e.make<CustomOp>(targets.getTypes(), ValueRange());
  {
    OpBuilder::InsertionGuard guard(e);
    e.createBlock(&applied.getBody());
    e.make<YieldOp>(e.inlineBlock(rule.front(), arguments));
  }
  for (auto [target, derivative] : llvm::zip(targets, applied.getResults()))
    if (isArray(target.getType()) && holdsFloats(target.getType()))
      for (auto [size, other] : llvm::zip(sizesOf(e, target), e.dims(derivative)))
        assertSameLength(e, size, other);
  return applied.getResults();
}

namespace {

using Numbers = SmallVector<unsigned>;

class Forward {
public:
  explicit Forward(const Activity &activity) : activity(activity) {}

  void run(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
      if (activity.hasAnyResultOf(op))
        push(op);
  }

  DenseMap<Value, Value> tangents;

private:
  /// The positions at which either range is active.
  Numbers activeAmong(ValueRange values, ValueRange twins) const {
    return llvm::filter_to_vector(llvm::seq<unsigned>(values.size()), [&](unsigned number) {
      return activity.has(values[number]) || activity.has(twins[number]);
    });
  }

  Value tangentOf(Emitter &e, Value value) {
    Value tangent = tangents.lookup(value);
    return tangent ? castTo(e, tangent, value.getType()) : zeroLike(e, value);
  }

  Values tangentsOf(Emitter &&e, ValueRange values, ArrayRef<unsigned> numbers) {
    return llvm::map_to_vector(numbers,
                               [&](unsigned number) { return tangentOf(e, values[number]); });
  }

  /// Gives some arguments of `block`, counted from `first`, tangents from position `at` on.
  void addArguments(Block &block, unsigned first, ArrayRef<unsigned> numbers, unsigned at) {
    for (unsigned number : numbers) {
      Value argument = block.getArgument(first + number);
      tangents[argument] = block.insertArgument(at++, argument.getType(), argument.getLoc());
    }
  }

  /// Pushes tangents through `block`, and yields those of some values, counted from `first`.
  void runAndYield(Block &block, ArrayRef<unsigned> numbers, unsigned first = 0) {
    run(block);
    Operation *end = block.getTerminator();
    end->insertOperands(end->getNumOperands(),
                        tangentsOf(Emitter(end), end->getOperands().drop_front(first), numbers));
  }

  Operation *addResults(Operation *op, ArrayRef<unsigned> numbers, ValueRange operands = {}) {
    unsigned next = op->getNumResults();
    auto types = llvm::map_to_vector(
        numbers, [&](unsigned number) { return op->getResult(number).getType(); });
    op = extend(op, types, operands);
    for (unsigned number : numbers)
      tangents[op->getResult(number)] = op->getResult(next++);
    return op;
  }

  void pushScalar(Emitter &e, Operation *op) {
    for (OpResult result : op->getResults()) {
      Value sum;
      for (OpOperand &operand : op->getOpOperands())
        if (Value seed = tangents.lookup(operand.get()); seed && !isFlatIn(operand))
          sum = addShare(e, sum, seed, result, operand, result.getType());
      tangents[result] = sum;
    }
  }

  /// An op that only moves floats moves their tangents alike.
  void pushLinear(Emitter &e, Operation *op) {
    IRMapping mapping;
    for (Value operand : op->getOperands())
      if (holdsFloats(operand.getType()))
        mapping.map(operand, tangentOf(e, operand));
    tangents[op->getResult(0)] = e.clone(*op, mapping)->getResult(0);
  }

  /// The operator works on pairs of a value and its tangent, which keeps it associative.
  void pushCollective(Operation *op) {
    unsigned count = op->getNumResults();
    Block *combine = op->getRegion(0).empty() ? nullptr : &op->getRegion(0).front();
    Numbers numbers = llvm::filter_to_vector(llvm::seq(count), [&](unsigned number) {
      return activity.has(op->getResult(number)) ||
             (combine && (activity.has(combine->getArgument(number)) ||
                          activity.has(combine->getArgument(count + number))));
    });
    Operation *loop = op->getParentOp();
    auto emit = dyn_cast<EmitOp>(op);
    Values inputs = tangentsOf(Emitter(op), inputsOf(op), numbers);
    Values neutral = combine ? tangentsOf(Emitter(loop), neutralOf(op), numbers) : Values();
    Values into = emit ? tangentsOf(Emitter(loop), emit.getInto(), numbers) : Values();

    // Sums on their own have faster schedules.
    if (count == 1 && isSum(op)) {
      Operation *twin = Emitter(op).clone(*op);
      unsigned first = inputsOf(op).getBeginOperandIndex();
      twin->setOperand(first, inputs[0]);
      twin->setOperand(first + 1, neutral[0]);
      if (emit)
        cast<EmitOp>(twin).getIntoMutable().assign(into);
      tangents[op->getResult(0)] = twin->getResult(0);
      return;
    }

    if (combine) {
      addArguments(*combine, count, numbers, 2 * count);
      addArguments(*combine, 0, numbers, count);
      runAndYield(*combine, numbers);
    }
    if (emit) {
      emit.getIntoMutable().append(into);
      emit.getInputsMutable().append(inputs);
      emit.getNeutralMutable().append(neutral);
    } else {
      op->setOperands(
          concatenate(Values{op->getOperand(0)}, inputsOf(op), inputs, neutralOf(op), neutral));
    }
    addResults(op, numbers);
  }

  void pushWhile(scf::WhileOp loop) {
    Block &before = *loop.getBeforeBody(), &after = *loop.getAfterBody();
    Numbers carried = activeAmong(before.getArguments(), before.getArguments());
    Numbers passed = activeAmong(after.getArguments(), loop.getResults());
    addArguments(before, 0, carried, before.getNumArguments());
    addArguments(after, 0, passed, after.getNumArguments());
    runAndYield(before, passed, 1);
    runAndYield(after, carried);
    addResults(loop, passed, tangentsOf(Emitter(loop), loop.getInits(), carried));
  }

  void push(Operation *op) {
    Emitter e(op->getLoc(), op->getNextNode());
    TypeSwitch<Operation *>(op)
        .Case<FusedOp, scf::IfOp>([&](auto) {
          Numbers numbers = activeAmong(op->getResults(), op->getResults());
          for (Region &region : op->getRegions())
            runAndYield(region.front(), numbers);
          addResults(op, numbers);
        })
        .Case([&](scf::ForOp loop) {
          Numbers numbers = activeAmong(loop.getRegionIterArgs(), loop.getResults());
          addArguments(*loop.getBody(), 1, numbers, loop.getBody()->getNumArguments());
          runAndYield(*loop.getBody(), numbers);
          addResults(op, numbers, tangentsOf(Emitter(loop), loop.getInitArgs(), numbers));
        })
        .Case([&](scf::WhileOp loop) { pushWhile(loop); })
        .Case<TotalOp, PrefixOp, EmitOp>([&](auto) { pushCollective(op); })
        .Case([&](CustomOp custom) {
          Values seeds = llvm::map_to_vector(custom.getInputs(),
                                             [&](Value input) { return tangents.lookup(input); });
          for (auto [result, tangent] :
               llvm::zip(op->getResults(), applyRule(e, custom.getJvp(), seeds)))
            if (holdsFloats(result.getType()))
              tangents[result] = tangent;
        })
        .Default([&](Operation *) {
          hasScalarRule(op) && !isa<arith::SelectOp>(op) ? pushScalar(e, op) : pushLinear(e, op);
        });
  }

  const Activity &activity;
};

} // namespace

Values sarek::pushForward(Block &body, const Activity &activity, ValueRange seeds) {
  Forward forward(activity);
  for (auto [argument, seed] : llvm::zip_equal(body.getArguments(), seeds))
    forward.tangents[argument] = seed;
  forward.run(body);
  return llvm::map_to_vector(body.getTerminator()->getOperands(),
                             [&](Value output) { return forward.tangents.lookup(output); });
}
