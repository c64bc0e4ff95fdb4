// The reverse of an `scf.for`.
//
// One trip is first built on its own, forward and back, and simplified. That shows which values of
// the forward half the way back needs, often none. Those that cannot be recomputed go on a tape:
// the values that the loop carries or, of an array that it updates in place, only what it reads
// there. If the tape would be large, the trips are cut into about √n segments. The first pass
// stores the state at the start of each, from which the way back fills the tape again (Griewank
// 1992).
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Transforms/Derivatives/DeadCarries.h"
#include "Dialect/Transforms/Derivatives/Reverse.h"
#include "Dialect/Transforms/Derivatives/SmallUpdates.h"
#include "Dialect/Transforms/Derivatives/Tapes.h"
#include "Dialect/Transforms/Derivatives/Trips.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

/// On a `sarek.reshape` that only tells the sizes of an array that a loop carries.
static constexpr StringLiteral sizesName = "sarek.sizes";

static Value counterAt(Emitter &e, scf::ForOp loop, Value trip) {
  return inductionValue(e, loop.getLowerBound(), loop.getStep(), trip);
}

namespace {

/// Makes loops from the block of one trip. That takes the number of the trip, the state of the
/// loop, and what the way back carries. It yields the next of both, and then values to keep.
class Replay {
public:
  Replay(scf::ForOp loop, Value count, Block &trip, Operation *turn, int64_t mostTapeBytes)
      : loop(loop), count(count), trip(trip), turn(turn), states(loop.getNumResults()),
        mostTapeBytes(mostTapeBytes) {}

  /// Replaces the loop if it has to fill a tape. Gives what the way back carries at its end, and
  /// then the rows of the kept values. `steady` has the `steadySizes` of adjoints of the state.
  Values run(Emitter &e, ValueRange carried, const DenseMap<Value, Values> &steady);

private:
  void chooseTapes();
  void findNeeds();
  unsigned tapeOf(Value value) { return llvm::find(taped, value) - taped.begin(); }
  Scalar segmentLength(Emitter &e);
  void runForward();
  Values record(Emitter &e, ValueRange state, ValueRange storage, Value first, Value end,
                bool isAgain);
  Values runBack(Emitter &e, ValueRange carried, ValueRange storage, Value first, Value end);

  scf::ForOp loop;
  Value count;
  Block &trip;
  /// The op between the two halves.
  Operation *turn;
  unsigned states;
  int64_t mostTapeBytes;

  DenseSet<Operation *> onTheWayBack;
  SetVector<Value> taped;
  /// What a trip yields is on a tape too, in the row of the next trip: for each such value, the
  /// argument that it becomes.
  llvm::MapVector<Value, BlockArgument> inNextRow;
  Tapes tapes, checkpoints, kept;
  Value length;
  Values lastSegment, saved;
  bool hasSegments = false;
};

} // namespace

void Replay::chooseTapes() {
  findNeeds();
  for (auto [next, argument] :
       llvm::zip(trip.getTerminator()->getOperands(), trip.getArguments().slice(1, states)))
    if (taped.contains(argument) && onTheWayBack.contains(next.getDefiningOp()))
      inNextRow.try_emplace(next, argument);
  if (inNextRow.empty())
    return;
  onTheWayBack.clear();
  taped.clear();
  findNeeds();
  inNextRow.remove_if([&](const auto &entry) { return !taped.contains(entry.second); });
}

void Replay::findNeeds() {
  Operation *end = trip.getTerminator();
  SetVector<Value> versions = versionsWithSmallUpdates(trip, states);

  Values pending = end->getOperands().drop_front(states);
  auto need = [&](Operation *op) {
    if (onTheWayBack.insert(op).second)
      llvm::append_range(pending, valuesUsedBy(op));
  };
  // Comparisons of sizes that are the same on every trip help fusion.
  Lookahead ahead(trip.getParentOp());
  for (AssertOp assertion : trip.getOps<AssertOp>())
    if (turn->isBeforeInBlock(assertion) ||
        (isLengthAssertion(assertion) && ahead.canCompute(assertion.getCondition())))
      need(assertion);

  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (value.getParentBlock() != &trip)
      continue;
    if (auto argument =
            dyn_cast<BlockArgument>(inNextRow.contains(value) ? inNextRow[value] : value)) {
      if (argument.getArgNumber() - 1 < states)
        taped.insert(argument);
    } else if (Operation *op = value.getDefiningOp();
               op->isBeforeInBlock(turn) && !versions.contains(value) &&
               llvm::any_of(valuesUsedBy(op),
                            [&](Value used) { return versions.contains(used); })) {
      taped.insert(value);
    } else {
      need(op);
    }
  }
}

Scalar Replay::segmentLength(Emitter &e) {
  if (loop->hasAttr(balancedName))
    return e(count);
  Tapes first;
  for (Value initial : loop.getInitArgs())
    first.addTape(initial.getType(), sizesOf(e, initial));
  Scalar state = first.bytesPerRow(e, nullptr).max(1), row = tapes.bytesPerRow(e, state).max(1);

  // Below these limits, a second pass would cost more than the memory is worth.
  constexpr int64_t smallInThread = 1 << 10, small = 1 << 24, fewTrips = 128, veryFewTrips = 8;
  Scalar budget = loop->getParentOfType<FusedOp>()
                      ? e.index(smallInThread)
                      : e.select(e(count) <= fewTrips, e.index(mostTapeBytes), small);
  Scalar isShort = e(count) <= veryFewTrips;
  Scalar fits = (e(count) <= budget.floorDiv(row)) | isShort;
  hasSegments = !matchPattern(fits, m_One());
  return e.select(fits, count, balancedLength(e, count, state, row).min(count)).max(1);
}

/// Runs trips forward, and gives the state and then the storage of the tapes.
Values Replay::record(Emitter &e, ValueRange state, ValueRange storage, Value first, Value end,
                      bool isAgain) {
  auto runTrip = [&](Scalar number, const Values &now) {
    Values written = ValueRange(now).drop_front(states);
    IRMapping mapping;
    mapping.map(trip.getArgument(0), number);
    mapping.map(trip.getArguments().slice(1, states), now);
    // Each value is written before anything can update it in place.
    auto write = [&](ValueRange values) {
      for (Value value : values)
        if (taped.contains(value))
          tapes.write(e, written, tapeOf(value), number - first, mapping.lookup(value));
    };
    write(trip.getArguments());
    for (Operation &op : llvm::make_range(trip.begin(), turn->getIterator())) {
      if (isAgain)
        repeat(e, op, mapping, Lengths::Keep);
      else
        e.clone(op, mapping);
      write(op.getResults());
    }
    return concatenate(lookUp(mapping, trip.getTerminator()->getOperands().take_front(states)),
                       written);
  };
  Values after = e.loop(first, end, 1, concatenate(state, storage), runTrip);
  Values written = ValueRange(after).drop_front(states);
  for (BlockArgument argument : llvm::make_second_range(inNextRow))
    tapes.write(e, written, tapeOf(argument), e(end) - first, after[argument.getArgNumber() - 1]);
  return concatenate(ValueRange(after).take_front(states), written);
}

void Replay::runForward() {
  Emitter e(loop);
  Lookahead ahead(trip.getParentOp());
  for (Value value : taped) {
    auto argument = dyn_cast<BlockArgument>(value);
    tapes.addTape(value.getType(), argument
                                       ? steadySizes(e, loop.getResult(argument.getArgNumber() - 1))
                                       : ahead.computeSizes(e, value));
  }
  for (Value result : loop.getResults())
    checkpoints.addTape(result.getType(), steadySizes(e, result));
  length = segmentLength(e);

  Values state = loop.getInitArgs();
  Scalar whole = hasSegments ? (e(count) - 1).max(0).floorDiv(length) : e.index(0);
  auto runSegment = [&](Scalar segment, const Values &now) {
    ValueRange start = ValueRange(now).take_front(states);
    Values storage = ValueRange(now).drop_front(states);
    for (auto [number, value] : llvm::enumerate(start))
      checkpoints.write(e, storage, number, segment, value);
    Scalar first = segment * length;
    Values after = e.loop(first, first + length, 1, start, [&](Scalar number, const Values &own) {
      return e.inlineBlock(*loop.getBody(), concatenate(Values{counterAt(e, loop, number)}, own));
    });
    return concatenate(after, storage);
  };
  if (hasSegments) {
    saved = e.loop(0, whole, 1, concatenate(state, checkpoints.create(e, whole)), runSegment);
    state = ValueRange(saved).take_front(states);
    saved.erase(saved.begin(), saved.begin() + states);
  }
  state = record(e, state, tapes.create(e, e(length) + (inNextRow.empty() ? 0 : 1)), whole * length,
                 count, false);
  lastSegment = ValueRange(state).drop_front(states);
  loop->replaceAllUsesWith(ValueRange(state).take_front(states));
  loop.erase();
}

/// `carried` ends with the storage of the kept values.
Values Replay::runBack(Emitter &e, ValueRange carried, ValueRange storage, Value first, Value end) {
  ValueRange arguments = trip.getArguments().drop_front(1 + states);
  return e.loop(0, e(end) - first, 1, carried, [&](Scalar step, const Values &now) {
    Scalar number = e(end) - 1 - step;
    IRMapping mapping;
    mapping.map(trip.getArgument(0), number);
    mapping.map(arguments, now);
    mapping.map(taped, tapes.read(e, storage, number - first));
    for (auto [value, argument] : inNextRow)
      mapping.map(value, tapes.read(e, storage, tapeOf(argument), number - first + 1));
    for (Operation &op : trip)
      if (onTheWayBack.contains(&op) && op.isBeforeInBlock(turn))
        repeat(e, op, mapping, Lengths::Keep);
      else if (onTheWayBack.contains(&op))
        e.clone(op, mapping);
    Values next = lookUp(mapping, trip.getTerminator()->getOperands().drop_front(states));
    Values written = ValueRange(now).drop_front(arguments.size());
    for (auto [tape, value] : llvm::enumerate(ValueRange(next).drop_front(arguments.size())))
      kept.write(e, written, tape, number, value);
    next.truncate(arguments.size());
    return concatenate(next, written);
  });
}

Values Replay::run(Emitter &e, ValueRange carried, const DenseMap<Value, Values> &steady) {
  chooseTapes();
  if (!taped.empty())
    runForward();
  ValueRange keptValues = trip.getTerminator()->getOperands().drop_front(states + carried.size());
  for (Value value : keptValues)
    kept.addTape(value.getType(), steady.contains(value)
                                      ? steady.at(value)
                                      : Lookahead(trip.getParentOp()).computeSizes(e, value));
  Values all = concatenate(carried, kept.create(e, count));

  if (!hasSegments) {
    all = runBack(e, all, lastSegment, e.index(0), count);
  } else {
    Scalar segments = e(count).ceilDiv(length);
    size_t arrays = lastSegment.size();
    all =
        e.loop(0, segments, 1, concatenate(all, lastSegment), [&](Scalar step, const Values &now) {
          Scalar segment = segments - 1 - step, first = segment * length;
          Scalar end = (first + length).min(count);
          Values storage = ValueRange(now).take_back(arrays);
          auto refill = [&]() -> Values {
            Values after =
                record(e, checkpoints.read(e, saved, segment), storage, first, end, true);
            return ValueRange(after).drop_front(states);
          };
          Values tape = e.choose(step.eq(0), [&] { return storage; }, refill);
          return concatenate(runBack(e, ValueRange(now).drop_back(arrays), tape, first, end), tape);
        });
  }
  Values results = ValueRange(all).take_front(carried.size());
  for (unsigned tape = 0; tape < keptValues.size(); ++tape)
    results.push_back(kept.rowsOf(ValueRange(all).drop_front(carried.size()), tape));
  return results;
}

void Reverse::pullFor(scf::ForOp loop) {
  Emitter before(loop);
  Value count = tripCount(before, loop);
  Values inits = loop.getInitArgs(), seeds;
  for (auto [result, argument] : llvm::zip(loop.getResults(), loop.getRegionIterArgs())) {
    Value seed = takeSum(result);
    seeds.push_back(seed || !isActive(argument) ? seed : zeroLike(e, result));
  }

  auto holder = e.make<CustomOp>(TypeRange(), ValueRange());
  Block &trip = holder.getBody().emplaceBlock();
  Emitter inside(e.getLoc(), &trip, trip.end());
  Operation *end = inside.make<YieldOp>(ValueRange());
  inside.setInsertionPoint(end);
  Values state = {counterAt(inside, loop, trip.addArgument(e.getIndexType(), e.getLoc()))};
  for (auto [result, argument] : llvm::zip(loop.getResults(), loop.getRegionIterArgs())) {
    state.push_back(trip.addArgument(result.getType(), e.getLoc()));
    if (Values sizes = steadySizes(before, result);
        !sizes.empty() && !llvm::is_contained(sizes, Value())) {
      state.back() = inside.make<ReshapeOp>(result.getType(), state.back(), sizes);
      state.back().getDefiningOp()->setAttr(sizesName, e.getUnitAttr());
    }
    if (isActive(argument))
      markActive(state.back());
  }

  // What the way back carries, and whose adjoint each is in the end.
  Values initial, arguments, next, owners;
  auto carry = [&](Value start, Value owner) {
    initial.push_back(start);
    owners.push_back(owner);
    return arguments.emplace_back(trip.addArgument(start.getType(), e.getLoc()));
  };
  Operation *turn = nullptr;
  DenseMap<Value, Values> steady;
  Frame left = within(trip, [&] {
    sweep([&] {
      end->setOperands(e.inlineBlock(*loop.getBody(), state));
      // Any op with an effect keeps upstream from merging a branch of one half with one of the
      // other.
      turn = e.make<PollOp>();
      for (auto [seed, init, yielded, result] :
           llvm::zip(seeds, inits, end->getOperands(), loop.getResults()))
        if (seed) {
          add(yielded, carry(seed, init), true);
          steady[arguments.back()] = steadySizes(before, result);
        }
    });
    for (auto [seed, value] : llvm::zip(seeds, llvm::drop_begin(state)))
      if (Value adjoint = takeSum(value); seed)
        next.push_back(adjoint ? adjoint : zeroLike(e, value));
  });
  // The adjoint of a sum is the same on every trip, which lets contributions be formulas.
  for (auto [argument, following, start] : llvm::zip(arguments, next, initial))
    if (argument == following)
      argument.replaceAllUsesWith(start);

  Emitter ahead(holder);
  Lifter lifter = Lifter::ofSequence(e, trip, count);
  for (auto &[primal, adjoint] : left) {
    if (!isArray(primal.getType()) || isSharedByMap(primal)) {
      lift(lifter, trip, primal, adjoint);
      continue;
    }
    Adjoint &outer = (*frame)[primal];
    Value start = std::exchange(outer.dense, nullptr);
    Type type = start && outer.isAccumulator ? primal.getType() : accumulatorFor(primal.getType());
    if (adjoint.dense)
      adjoint.contributions.push_back(Contribution::whole(inside, adjoint.dense));
    Value total = carry(converted(ahead, start ? start : zeroLike(ahead, primal), type), primal);
    next.push_back(sum(inside, primal, {total, true, adjoint.contributions}));
  }
  size_t owned = owners.size();
  for (const Lifter::Export &term : lifter.sums) {
    Type type = accumulatorFor(term.inside.getType());
    Value more = converted(inside, term.inside, type);
    Values sizes = Lookahead(holder).computeSizes(ahead, term.inside);
    Value total = carry(filled(ahead, type, sizes, 0), nullptr);
    auto addAt = [&](const Values &at) {
      return addEach(inside, rowsAt(inside, total, at), rowsAt(inside, more, at))[0];
    };
    next.push_back(isArray(type) ? tabulate(inside, type, sizes, addAt)
                                 : addEach(inside, {total}, {more})[0]);
  }
  for (const Lifter::Export &kept : lifter.kept)
    next.push_back(kept.inside);
  end->insertOperands(end->getNumOperands(), next);

  clearMarks(holder);
  dropDeadCarries(holder);
  holder.walk([](ReshapeOp sized) {
    if (sized->hasAttr(sizesName)) {
      sized.replaceAllUsesWith(sized.getSource());
      sized.erase();
    }
  });
  Values results = Replay(loop, count, trip, turn, mostTapeBytes).run(ahead, initial, steady);
  for (auto [owner, result] : llvm::zip(ArrayRef(owners).take_front(owned), results))
    add(owner, converted(ahead, result, owner.getType()), true);
  for (auto [term, result] : llvm::zip(lifter.sums, llvm::drop_begin(results, owned)))
    result = converted(ahead, result, term.standIn.getType());
  for (auto [exported, result] : llvm::zip(llvm::concat<Lifter::Export>(lifter.sums, lifter.kept),
                                           llvm::drop_begin(results, owned)))
    fulfil(exported, result);
  holder.erase();
}
