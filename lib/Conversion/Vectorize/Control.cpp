#include "Conversion/Vectorize/Vectorizer.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sarek;

Values Vectorizer::emitRegion() {
  if (Value active = lanes.getActive()) {
    Value count = e(active).min(width);
    if (!isConstantIntValue(count, width))
      mask = e(steps(e.getI32Type())) < splat(e(count).signedTo(e.getI32Type()));
  }
  Block &body = *lanes.getBody();
  Line lane = lines.flat(e.index(0));
  lane.stride = 1;
  varying[body.getArgument(0)] = {.line = lane};
  define(body.getArguments().drop_front(), lanes.getInputs());
  return llvm::map_to_vector(emit(body), [&](Value yielded) { return vector(yielded); });
}

/// Returns the original operands of the block's terminator.
OperandRange Vectorizer::emit(Block &block) {
  Location outer = e.getLoc();
  for (Operation &op : block.without_terminator()) {
    e.setLoc(op.getLoc());
    emit(&op);
  }
  e.setLoc(outer);
  return block.getTerminator()->getOperands();
}

void Vectorizer::emit(Operation *op) {
  auto allUniform = [&](ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return isUniform(value); });
  };
  bool onceForAll =
      isMemoryEffectFree(op) || isa<memref::LoadOp, memref::StoreOp, AssertOp, PollOp, FenceOp>(op);
  if (isa<ub::PoisonOp>(op) && isScalar(op->getResult(0).getType()))
    // Poison in one lane would spread to the mask's test, and from there to all of them.
    return define(op->getResults(), e.zeros(op->getResultTypes()));
  if (onceForAll && !op->getNumRegions() && allUniform(op->getOperands()))
    return static_cast<void>(e.clone(*op, scalars));

  bool diverges = op->getNumRegions() && uniformity.divergesOn(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { diverges ? emitDivergentIf(branch) : emitUniformIf(branch); })
      .Case([&](scf::ForOp loop) { diverges ? emitDivergentFor(loop) : emitUniformFor(loop); })
      .Case([&](scf::WhileOp loop) { emitWhile(loop); })
      .Case([&](memref::LoadOp load) { emitLoad(load); })
      .Case([&](memref::StoreOp store) { emitStore(store); })
      .Case([&](memref::AtomicRMWOp update) { emitAtomicUpdate(update); })
      .Case([&](AssertOp check) { emitAssert(check); })
      .Case([&](ShuffleOp shuffle) { emitShuffle(shuffle); })
      .Case([&](BallotOp ballot) {
        Scalar bits = toBits(activeAnd(vector(ballot.getPredicate())));
        define(ballot.getResult(), Values{bits.unsignedTo(ballot.getType())});
      })
      .Default([&](Operation *) {
        if (onceForAll && allUniform(op->getResults()))
          define(op->getResults(), cloneForLane(op, firstActiveLane())->getResults());
        else if (op->hasTrait<OpTrait::Vectorizable>() && op->getNumResults() == 1)
          emitArithmetic(op);
        else if (op->hasTrait<OpTrait::Vectorizable>())
          emitWithSeveralResults(op);
        else
          emitLaneByLane(op);
      });
}

Value Vectorizer::maskOrAll() { return mask ? mask : splat(1, e.getI1Type()); }

// Not an `and`, which would let an inactive lane's poison through.
Value Vectorizer::activeAnd(Value condition) {
  return mask ? e.select(mask, condition, 0) : condition;
}

Scalar Vectorizer::toBits(Value someLanes) {
  Value bits = e.make<vector::BitCastOp>(VectorType::get({1}, e.getIntegerType(width)), someLanes);
  return e(e.make<vector::ExtractOp>(bits, 0));
}

void Vectorizer::emitUniformIf(scf::IfOp branch) {
  auto side = [&](Region &region) {
    return region.empty() ? Values() : passTo(branch.getResults(), emit(region.front()));
  };
  define(branch.getResults(),
         e.choose(
             scalar(branch.getCondition()), [&] { return side(branch.getThenRegion()); },
             [&] { return side(branch.getElseRegion()); }));
}

/// Whether a block is harmless with no lane active, and cheaper than a branch that is mispredicted
/// now and then.
static bool isLight(Block &block) {
  constexpr int mostOps = 12;
  int count = 0;
  WalkResult walk = block.walk([&](Operation *op) {
    count += !isa<scf::YieldOp, arith::ConstantOp>(op);
    bool heavy = count > mostOps || !isPure(op) || isDivision(op) || isLibraryCall(op) ||
                 isa<LoopLikeOpInterface>(op);
    return heavy ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

Values Vectorizer::emitSide(Block &side, Value taken, ValueRange results) {
  llvm::SaveAndRestore narrowed(mask, activeAnd(taken));
  auto run = [&] { return passTo(results, emit(side)); };
  if (isLight(side))
    return run();
  return e.choose(toBits(mask).ne(0), run, [&] { return zeroVectors(results.getTypes()); });
}

void Vectorizer::emitDivergentIf(scf::IfOp branch) {
  Value condition = vector(branch.getCondition());
  Values then = emitSide(*branch.thenBlock(), condition, branch.getResults());
  if (!branch.elseBlock())
    return;
  Values otherwise = emitSide(*branch.elseBlock(), ~e(condition), branch.getResults());
  define(branch.getResults(), e.select(condition, then, otherwise));
}

void Vectorizer::emitUniformFor(scf::ForOp loop) {
  ValueRange state = loop.getRegionIterArgs();
  auto copy = e.make<scf::ForOp>(
      scalar(loop.getLowerBound()), scalar(loop.getUpperBound()), scalar(loop.getStep()),
      passTo(state, loop.getInitArgs()), [](OpBuilder &, Location, Value, ValueRange) {},
      loop.getUnsignedCmp());
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPointToEnd(copy.getBody());
  define(loop.getBody()->getArguments(), copy.getBody()->getArguments());
  e.make<scf::YieldOp>(passTo(state, emit(*loop.getBody())));
  define(loop.getResults(), copy.getResults());
}

/// Counts how far the lanes have come from their lower bounds. That is one scalar if they share a
/// step, so the induction variable is as uniform, or as straight a line, as its lower bound.
void Vectorizer::emitDivergentFor(scf::ForOp loop) {
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound(), step = loop.getStep();
  Value variable = loop.getInductionVar();
  Type word = e.getI64Type(), narrow = e.getI32Type();
  bool sharedStep = isUniform(step), isUnsigned = loop.getUnsignedCmp();
  bool fits = sharedStep && !isUnsigned && ranges.fitsInt32(lower) && ranges.fitsInt32(upper);

  Scalar from = fits ? narrowVector(lower) : e(vector(lower));
  Scalar to = fits ? narrowVector(upper) : e(vector(upper));
  Value entering = activeAnd(isUnsigned ? from.isBelow(to) : from < to);
  Value distance = fits ? to - from : (to - from).unsignedTo(vectorType(word));
  Value stride =
      sharedStep ? e(scalar(step)).unsignedTo(word) : e(vector(step)).unsignedTo(vectorType(word));

  auto defineVariable = [&](Scalar gone) {
    Type type = variable.getType();
    std::optional<Line> line = lineOf(lower);
    if (!sharedStep)
      define(variable, Values{e(vector(lower)) + gone.signedTo(vectorType(type))});
    else if (isUniform(variable))
      define(variable, Values{e(scalar(lower)) + gone.signedTo(type)});
    else if (fits)
      define(variable, Values{(from + splat(gone.signedTo(narrow))).signedTo(vectorType(type))});
    else
      define(variable, Values{from + splat(gone.signedTo(type))});
    if (line && sharedStep && !isUniform(variable))
      varying[variable].line = {e(line->base) + gone.signedTo(type), line->stride, line->holds};
  };
  auto stillRunning = [&](Scalar gone) {
    if (fits)
      gone = e.fold<arith::MinUIOp>(gone, e.constant(UINT32_MAX, word)).unsignedTo(narrow);
    return activeAnd(e(sharedStep ? splat(gone) : gone).isBelow(distance));
  };

  llvm::SaveAndRestore outer(mask);
  ValueRange carried = loop.getRegionIterArgs();
  Values last = e.loopWhile(
      concatenate(passTo(carried, loop.getInitArgs()),
                  Values{e.constant(0, stride.getType()), entering}),
      [&](const Values &state) { return toBits(state.back()).ne(0); },
      [&](Values state) {
        mask = state.pop_back_val();
        Scalar gone = e(state.pop_back_val());
        defineVariable(gone);
        define(carried, state);
        Values next = e.select(mask, passTo(carried, emit(*loop.getBody())), state);
        return concatenate(next, Values{gone + stride, stillRunning(gone + stride)});
      });
  define(loop.getResults(), last);
}

/// A divergent loop also carries its mask, and the results of the lanes that have left. The state
/// itself is never masked, so it stays scalar where it is uniform, and adds nothing to the latency.
void Vectorizer::emitWhile(scf::WhileOp loop) {
  ValueRange before = loop.getBeforeArguments(), after = loop.getAfterArguments();
  scf::ConditionOp exit = loop.getConditionOp();
  bool diverges = !isUniform(exit.getCondition());
  Values initial = passTo(before, loop.getInits());
  SmallVector<Type> types;
  for (Value value : after)
    types.push_back(isUniform(value) ? value.getType() : vectorType(value.getType()));
  if (diverges) {
    Values extra = concatenate(zeroVectors(loop.getResultTypes()), Values{maskOrAll()});
    llvm::append_range(initial, extra);
    llvm::append_range(types, ValueRange(extra).getTypes());
  }

  auto copy = e.make<scf::WhileOp>(types, initial, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(e);
  llvm::SaveAndRestore outer(mask);
  auto enter = [&](Block *block, ValueRange arguments) {
    e.setInsertionPointToEnd(block);
    define(arguments, block->getArguments());
    if (diverges)
      mask = block->getArguments().back();
    return concatenate(block->getArguments().drop_front(arguments.size()));
  };

  Values extra = enter(copy.getBeforeBody(), before);
  emit(*loop.getBeforeBody());
  Value again = scalar(exit.getCondition());
  if (diverges) {
    extra = e.select(mask, passTo(loop.getResults(), exit.getArgs()), ArrayRef(extra).drop_back());
    extra.push_back(activeAnd(vector(exit.getCondition())));
    again = toBits(extra.back()).ne(0);
  }
  e.make<scf::ConditionOp>(again, concatenate(passTo(after, exit.getArgs()), extra));

  extra = enter(copy.getAfterBody(), after);
  e.make<scf::YieldOp>(concatenate(passTo(before, emit(*loop.getAfterBody())), extra));
  define(loop.getResults(), copy.getResults().drop_front(diverges ? after.size() : 0));
}
