#include "Dialect/Transforms/Derivatives/Segments.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Derivatives/FewInputs.h"
#include "Dialect/Transforms/Derivatives/Loops.h"
#include "Dialect/Transforms/Derivatives/SmallUpdates.h"
#include "Dialect/Transforms/Derivatives/Trips.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

/// The adjoint of a sum is the same on every trip, so those of its reads are formulas.
static bool onlySums(scf::ForOp loop) {
  return !Cost(*loop.getBody()).hasLoop &&
         llvm::all_of(llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()), [](auto both) {
           auto [sum, next] = both;
           Operation *op = next.getDefiningOp();
           if (!sum.hasOneUse() || !next.hasOneUse() || *sum.user_begin() != op)
             return false;
           unsigned operand = sum.use_begin()->getOperandNumber();
           return isa<arith::AddFOp, arith::AddIOp>(op) ||
                  (isa<arith::SubFOp>(op) && operand == 0) ||
                  (isa<math::FmaOp>(op) && operand == 2);
         });
}

static bool isShort(scf::ForOp loop) {
  constexpr uint64_t fewTrips = 64;
  std::optional<APInt> count = loop.getStaticTripCount();
  return count && count->ule(fewTrips);
}

/// Whether `index` is `axis`, shifted or reversed.
static bool follows(Value index, Value axis, Lookahead &fixed) {
  Operation *op = index.getDefiningOp();
  auto operandFollows = [&](unsigned number) {
    return follows(op->getOperand(number), axis, fixed);
  };
  if (isa_and_present<CheckOp, arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
    return operandFollows(0);
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return fixed.canCompute(op->getOperand(0))
               ? operandFollows(1)
               : fixed.canCompute(op->getOperand(1)) && operandFollows(0);
  if (isa_and_present<arith::SelectOp>(op))
    return operandFollows(1) && operandFollows(2);
  return index == axis;
}

/// The indices of the loops around `op`, from `top` in.
static Values axesAround(Operation *op, Operation *top) {
  if (op == top)
    return {};
  Operation *parent = op->getParentOp();
  Values axes = axesAround(parent, top);
  if (auto map = dyn_cast<FusedOp>(parent))
    llvm::append_range(axes, map.getIndices());
  else if (auto loop = dyn_cast<scf::ForOp>(parent))
    axes.push_back(loop.getInductionVar());
  return axes;
}

/// The outermost map whose points share the array of `read`, if cutting `loop` would store less of
/// its adjoint, and otherwise null.
static FusedOp mapThatShares(tensor::ExtractOp read, scf::ForOp loop) {
  FusedOp top;
  bool isInSequence = false;
  for (Operation *op = loop->getParentOp(); isDefinedOutside(read.getTensor(), op);
       op = op->getParentOp()) {
    isInSequence |= !isa<FusedOp, scf::IfOp>(op);
    if (isa<FusedOp>(op))
      top = isInSequence ? nullptr : cast<FusedOp>(op);
  }
  if (!top)
    return nullptr;

  Lookahead steady(loop);
  steady.allow(ValueRange(axesAround(read, loop)).drop_front());
  if (llvm::all_of(read.getIndices(), [&](Value index) { return steady.canCompute(index); }))
    return nullptr;
  // An array with an element for each point and trip is as large as what is stored.
  Lookahead fixed(top);
  auto hasOwnIndex = [&](Value axis) {
    return llvm::any_of(read.getIndices(),
                        [&](Value index) { return follows(index, axis, fixed); });
  };
  return hasOwnIndex(loop.getInductionVar()) && llvm::all_of(axesAround(loop, top), hasOwnIndex)
             ? nullptr
             : top;
}

namespace {

/// One loop, with the maps and branches around it up to `top`.
class Cut {
public:
  Cut(scf::ForOp loop, FusedOp top, ArrayRef<tensor::ExtractOp> reads)
      : e(loop.getLoc(), top), loop(loop), top(top), reads(reads), ahead(top) {}

  /// Leaves the loop alone if what it starts from cannot be stored in rectangular arrays.
  bool run();

private:
  /// A value that is stored for each point of the first `axes` axes.
  struct Stored {
    Value value;
    size_t axes;
    /// Of the value.
    Values sizes;
  };

  bool findSpace();
  bool findStored();
  void need(Value value);
  Values gather(Operation *op, IRMapping &mapping, SmallVectorImpl<unsigned> &numbers);
  Value copyOf(Emitter &at, const Stored &one, Value array, ValueRange point);
  Scalar segmentLength(Value longest);
  Values runSegment(Value first, Value length, Value longest, ValueRange state);

  Emitter e;
  scf::ForOp loop;
  FusedOp top;
  ArrayRef<tensor::ExtractOp> reads;
  Lookahead ahead;

  Values axes, space;
  /// The state that the loop starts with, its trip count, and then what its body captures.
  SmallVector<Stored, 0> stored;
  Values arrays;
  /// Arithmetic on integers is repeated instead, so that places stay formulas.
  SmallVector<Operation *> repeated;
  DenseSet<Value> seen;
  bool hasBranch = false;
};

} // namespace

bool Cut::findSpace() {
  for (Operation *op = loop; op != top; op = op->getParentOp()) {
    if (llvm::any_of(llvm::make_range(op->getBlock()->begin(), op->getIterator()),
                     llvm::IsaPred<PrefixOp, TotalOp, EmitOp>))
      return false;
    hasBranch |= isa<scf::IfOp>(op->getParentOp());
  }
  axes = axesAround(loop, top);
  for (Value axis : axes) {
    auto map = cast<FusedOp>(axis.getParentBlock()->getParentOp());
    Value size = map.getSizes()[cast<BlockArgument>(axis).getArgNumber()];
    space.push_back(map == top ? size : ahead.computeSize(e, size));
  }
  return !llvm::is_contained(space, Value());
}

void Cut::need(Value value) {
  if (isDefinedOutside(value, top) || llvm::is_contained(axes, value) || !seen.insert(value).second)
    return;
  Operation *op = value.getDefiningOp();
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      (value.getType().isIntOrIndex() && op->getNumResults() == 1 &&
       (isa<arith::ArithDialect>(op->getDialect()) || isa<CheckOp, tensor::DimOp>(op)))) {
    for (Value operand : op->getOperands())
      need(operand);
    repeated.push_back(op);
  } else {
    stored.push_back({value, axesAround(op, top).size(), ahead.computeSizes(e, value)});
  }
}

bool Cut::findStored() {
  Emitter before(loop);
  for (auto [initial, result] : llvm::zip(loop.getInitArgs(), loop.getResults())) {
    Values sizes = steadySizes(before, result);
    // A size that is clamped would not be seen to be the one that each trip keeps.
    for (Value &size : sizes)
      if (size && (hasBranch || !isDefinedOutside(size, top)))
        size = ahead.computeSize(e, size);
    stored.push_back({initial, axes.size(), sizes});
  }
  stored.push_back({tripCount(before, loop), axes.size(), {}});

  need(loop.getLowerBound());
  need(loop.getStep());
  for (Operation &op : *loop.getBody())
    for (Value used : valuesUsedBy(&op))
      if (isDefinedOutside(used, loop))
        need(used);
  return llvm::none_of(stored, [](const Stored &one) {
    return isa<MemRefType>(one.value.getType()) || llvm::is_contained(one.sizes, Value());
  });
}

/// Like `rowAt`, but with sizes from outside the map.
Value Cut::copyOf(Emitter &at, const Stored &one, Value array, ValueRange point) {
  if (!isArray(one.value.getType()))
    return point.empty() ? array : elementAt(at, array, point);
  return tabulate(at, one.value.getType(), one.sizes, [&](const Values &within) {
    return elementAt(at, array, concatenate(point, within));
  });
}

/// Copies `op`, a map or a branch, as far as the loop. Gives the stored values from inside it, and
/// their `numbers`.
Values Cut::gather(Operation *op, IRMapping &mapping, SmallVectorImpl<unsigned> &numbers) {
  Operation *next = loop;
  while (next->getParentOp() != op)
    next = next->getParentOp();
  size_t known = axesAround(next, top).size();
  auto inside = [&] {
    for (Operation &earlier : llvm::make_range(next->getBlock()->begin(), next->getIterator()))
      e.clone(earlier, mapping);
    Values values = next == loop ? Values() : gather(next, mapping, numbers);
    for (auto [number, one] : llvm::enumerate(stored))
      if (number <= loop.getNumResults() ? next == loop
                                         : one.value.getParentBlock() == next->getBlock()) {
        numbers.push_back(number);
        values.push_back(copyOf(e, one, mapping.lookupOrDefault(one.value), {}));
      }
    return values;
  };
  if (auto map = dyn_cast<FusedOp>(op))
    return emitLoop(e, ValueRange(space).take_front(known).take_back(map.getSizes().size()),
                    [&](const Values &point) {
                      mapping.map(map.getIndices(), point);
                      return inside();
                    });

  // On the other side of a branch, the loop has no trips.
  auto zeros = [&] {
    return llvm::map_to_vector(numbers, [&](unsigned number) {
      const auto &[value, all, sizes] = stored[number];
      ValueRange outer = ValueRange(space).take_front(all).drop_front(known);
      Type type = outer.empty() ? value.getType() : stacked(value.getType(), outer.size());
      return filled(e, type, concatenate(outer, sizes), 0);
    });
  };
  Scalar condition = e(mapping.lookupOrDefault(cast<scf::IfOp>(op).getCondition()));
  return e.choose(next->getParentRegion() == &op->getRegion(0) ? condition : ~condition, inside,
                  zeros);
}

Scalar Cut::segmentLength(Value longest) {
  Scalar state = e.index(0), row = e.index(0);
  SetVector<Value> updated = versionsWithSmallUpdates(*loop.getBody(), loop.getNumResults());
  for (auto [one, carried] : llvm::zip(stored, loop.getRegionIterArgs())) {
    Scalar numbers = e.product(one.sizes).max(0);
    state = state + numbers;
    row = row + (updated.contains(carried) ? e.index(1) : numbers);
  }
  for (tensor::ExtractOp read : reads) {
    Scalar times = e.index(1);
    for (Operation *op = read->getParentOp(); op != loop; op = op->getParentOp())
      if (auto map = dyn_cast<FusedOp>(op))
        for (Value size : map.getSizes())
          if (Value known = ahead.computeSize(e, size))
            times = times * known;
    row = row + times;
  }
  row = row.max(1);
  // Each segment costs some launches, which take as long as storing this many numbers.
  constexpr int64_t fewNumbers = 1 << 22;
  Scalar least = e.index(fewNumbers).floorDiv(row).floorDiv(e.product(space).max(1));
  return balancedLength(e, longest, state, row).max(least);
}

Values Cut::runSegment(Value first, Value length, Value longest, ValueRange state) {
  auto tripsOf = [&](Value count) { return (e(count) - first).min(length).max(0); };
  size_t states = state.size();
  bool isEven = !hasBranch && ahead.canCompute(stored[states].value);
  Value even = isEven ? Value(tripsOf(longest)) : Value();
  return emitLoop(e, space, [&](const Values &point) {
    IRMapping mapping;
    mapping.map(axes, point);
    Values own;
    for (auto [number, one] : llvm::enumerate(stored)) {
      own.push_back(copyOf(e, one, number < states ? state[number] : arrays[number],
                           ValueRange(point).take_front(one.axes)));
      if (number > states)
        mapping.map(one.value, own.back());
    }
    auto trip = [&](Scalar step, const Values &now) {
      for (Operation *op : repeated)
        e.clone(*op, mapping);
      Value counter = inductionValue(e, mapping.lookupOrDefault(loop.getLowerBound()),
                                     mapping.lookupOrDefault(loop.getStep()), step + first);
      return e.inlineBlock(*loop.getBody(), concatenate(Values{counter}, now), mapping);
    };
    Values after = e.loop(0, even ? even : Value(tripsOf(own[states])), 1,
                          ValueRange(own).take_front(states), trip);
    after[0].getDefiningOp()->setAttr(balancedName, e.getUnitAttr());
    for (auto [one, value] : llvm::zip(stored, after))
      value = copyOf(e, one, value, {});
    return after;
  });
}

bool Cut::run() {
  if (!findSpace() || !findStored())
    return false;
  IRMapping mapping;
  SmallVector<unsigned> numbers;
  Values gathered = gather(top, mapping, numbers);
  arrays.resize(stored.size());
  for (auto [number, array] : llvm::zip_equal(numbers, gathered))
    arrays[number] = array;

  size_t states = loop.getNumResults();
  Value longest = emitLoop(e, e.product(space), [&](const Values &at) {
    Value count = elementAt(e, arrays[states], delinearize(e, e(at[0]), space));
    return Values{emitTotal(e, at[0], count, 0,
                            [&](Values a, Values b) { return Values{e(a[0]).max(b[0])}; })};
  })[0];
  Scalar length = segmentLength(longest);
  Values last = e.loop(0, e(longest).ceilDiv(length), 1, ValueRange(arrays).take_front(states),
                       [&](Scalar segment, const Values &state) {
                         return runSegment(segment * length, length, longest, state);
                       });
  last[0].getDefiningOp()->setAttr(balancedName, e.getUnitAttr());
  Emitter inside(loop);
  for (auto [result, one, array] : llvm::zip(loop.getResults(), stored, last))
    result.replaceAllUsesWith(copyOf(inside, one, array, axes));
  loop.erase();
  return true;
}

bool sarek::cutLongLoops(Operation *root, const Activity &activity) {
  // All are chosen first, since `activity` knows nothing of the copies that cutting makes.
  SmallVector<std::tuple<scf::ForOp, FusedOp, SmallVector<tensor::ExtractOp>>> chosen;
  for (scf::ForOp loop : loopsToReverse<scf::ForOp>(root, activity)) {
    if (isShort(loop) || onlySums(loop))
      continue;
    FusedOp top;
    SmallVector<tensor::ExtractOp> reads;
    loop.walk([&](tensor::ExtractOp read) {
      if (FusedOp map = activity.has(read) ? mapThatShares(read, loop) : nullptr) {
        top = top && top->isAncestor(map) ? top : map;
        // The reads of an inner loop are erased when that is cut.
        if (llvm::none_of(chosen,
                          [&](auto &inner) { return std::get<0>(inner)->isAncestor(read); }))
          reads.push_back(read);
      }
    });
    if (top)
      chosen.emplace_back(loop, top, reads);
  }
  bool changed = false;
  for (auto &[loop, top, reads] : chosen)
    changed |= Cut(loop, top, reads).run();
  return changed;
}
