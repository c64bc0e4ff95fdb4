#include "Dialect/Transforms/Derivatives/Contribution.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Simplify.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

Contribution::Contribution(Emitter &e, ValueRange sizes, function_ref<Values(Values)> formula)
    : loop(emitFused(e, sizes, {}, formula)) {
  eraseDeadOps(*loop.getBody());
}

Contribution Contribution::whole(Emitter &e, Value array) {
  return {e, sizesOf(e, array),
          [&](const Values &at) { return concatenate(Values{elementAt(e, array, at)}, at); }};
}

bool Contribution::hasLoops() { return Cost(*loop.getBody()).hasLoop; }

void Contribution::settle(Emitter &e) {
  Values once, space = sizes();
  if (space.empty())
    once = at(e, {});
  else
    once = emitLoop(e, space, [&](const Values &point) { return Values{at(e, point)[0]}; });
  Contribution settled(e, space, [&](const Values &point) {
    if (space.empty())
      return once;
    Values formula = at(e, point);
    formula[0] = elementAt(e, once[0], point);
    return formula;
  });
  std::exchange(loop, settled.loop).erase();
}

void Lifter::Export::fulfil(Value result) const {
  Operation *op = standIn.getDefiningOp();
  op->replaceAllUsesWith(ValueRange(result));
  op->erase();
}

Lifter Lifter::ofMap(Emitter &e, Block &body, Value count) { return {e, body, count, {}, false}; }
Lifter Lifter::ofSequence(Emitter &e, Block &body, Value count) {
  return {e, body, count, {}, true};
}
Lifter Lifter::ofBranch(Emitter &e, Block &body, Value condition) {
  return {e, body, {}, condition, false};
}

Value Lifter::standIn(Type type) {
  Emitter after(e.getLoc(), body.getParentOp()->getNextNode());
  return after.make<UnrealizedConversionCastOp>(type, ValueRange()).getResult(0);
}

Value Lifter::total(Value value) {
  return sums.emplace_back(Export{value, standIn(value.getType())}).standIn;
}

Value Lifter::keep(Value value) {
  for (const Export &known : kept)
    if (known.inside == value)
      return known.standIn;
  Type type = count ? stacked(value.getType()) : value.getType();
  return kept.emplace_back(Export{value, standIn(type)}).standIn;
}

/// Whether `op` is scalar code, or a map of such code, which can be run for one element.
static bool isFormula(Operation *op, Cost &cost) {
  auto map = dyn_cast<FusedOp>(op);
  if (map)
    cost = Cost(*map.getBody());
  else
    cost.add(op);
  bool isPlain = !cost.hasLoop && !cost.holdsArrays && !holds<CustomOp>(op);
  if (map)
    return isPlain && isMap(map) && llvm::none_of(map.getYielded().getTypes(), isArray);
  return isPlain && !isa<PrefixOp, TotalOp, EmitOp>(op);
}

/// Whether `value` can be had from what is outside the body for at most `budget`. Arithmetic on
/// integers is free, so that places stay formulas.
bool Lifter::isCheap(Value value, unsigned budget, bool mayKeepScalars) {
  constexpr unsigned mostOps = 256;
  DenseSet<Operation *> seen;
  unsigned spent = 0;
  for (Values pending = {value}; !pending.empty();) {
    Value next = pending.pop_back_val();
    bool isScalar = !isArray(next.getType());
    if (next.getParentBlock() != &body || (count && next == body.getArgument(0)) ||
        (isScalar && mayKeepScalars))
      continue;
    Operation *op = next.getDefiningOp();
    // An array is computed anew for each read of it.
    if (op && !seen.insert(op).second && isScalar)
      continue;
    Cost cost;
    if (!op || !isFormula(op, cost))
      return false;
    auto isInteger = [](Type type) { return type.isIntOrIndex(); };
    if (!isa<tensor::DimOp>(op) && !(isInteger(next.getType()) && op->getNumRegions() == 0 &&
                                     llvm::all_of(op->getOperandTypes(), isInteger)))
      spent += cost.arithmetic + cost.reads + !isScalar;
    if (spent > budget || seen.size() > mostOps)
      return false;
    if (Size size = Size::of(next); isa<tensor::DimOp>(op) && size.value != op->getOperand(0))
      pending.append(!size.isConstant(), size.value);
    else
      op->walk([&](Operation *inner) { llvm::append_range(pending, inner->getOperands()); });
  }
  return true;
}

/// Leaves the formula with no use of a value of the body. For a loop, it gets the trip as one more
/// argument.
void Lifter::detach(Contribution contribution, bool isInMap) {
  FusedOp loop = contribution.loop;
  Block &formula = *loop.getBody();
  int64_t rank = formula.getNumArguments();
  Value trip = count ? formula.addArgument(e.getIndexType(), e.getLoc()) : Value();

  // A scalar is recomputed at each point of the formula, unless it is stored. Storing is dear where
  // a map multiplies it. A branch elsewhere may have updated in place what the scalar was read
  // from.
  constexpr unsigned trivial = 2, modest = 32, generous = 512;
  unsigned budget = isInMap ? generous : modest;
  if (rank > 0 && !isSequence && count)
    budget = trivial;
  if (condition && !isInMap)
    budget = 0;

  auto usesOf = [&](Value value) {
    return llvm::filter_to_vector(llvm::make_pointer_range(value.getUses()), [&](OpOperand *use) {
      return loop->isProperAncestor(use->getOwner());
    });
  };
  auto detachScalar = [&](Value value) {
    Emitter first(value.getLoc(), &formula, formula.begin());
    Value copy;
    if (count && value == body.getArgument(0))
      copy = trip;
    else if (!isCheap(value, budget, false))
      copy = count ? elementAt(first, keep(value), trip) : keep(value);
    else
      copy =
          first.clone(*value.getDefiningOp())->getResult(cast<OpResult>(value).getResultNumber());
    for (OpOperand *use : usesOf(value))
      use->set(copy);
  };
  auto detachArray = [&](Value array) {
    bool isRepeated = rank > cast<ShapedType>(array.getType()).getRank();
    unsigned limit = budget == 0 ? 0 : isRepeated ? 4 * trivial : 2 * modest;
    auto map = isCheap(array, limit, true) ? array.getDefiningOp<FusedOp>() : nullptr;
    for (OpOperand *use : usesOf(array)) {
      Operation *user = use->getOwner();
      Emitter at(user);
      Value value;
      if (auto dim = dyn_cast<tensor::DimOp>(user)) {
        int64_t dimension = Size::of(dim.getIndex()).number;
        Emitter last(loop);
        Size size = Size::of(array, dimension);
        value = size.isDimension() && size.value.getParentBlock() == &body
                    ? keep(last.dim(size.value, size.number))
                    : tracedSize(at, array, dimension);
        if (count && isArray(value.getType()))
          value = elementAt(at, value, trip);
      } else if (Values index = user->getOperands().drop_front(); map) {
        value = repeat(at, *map.getBody(), index)[cast<OpResult>(array).getResultNumber()];
      } else {
        index.insert(index.begin(), count ? 1 : 0, trip);
        value = elementAt(at, keep(array), index);
      }
      user->getResult(0).replaceAllUsesWith(value);
      user->erase();
    }
  };

  Values defined = concatenate(body.getArguments());
  for (Operation &op : llvm::make_range(body.begin(), loop->getIterator()))
    llvm::append_range(defined, op.getResults());
  for (Value value : llvm::reverse(defined))
    if (!usesOf(value).empty())
      isArray(value.getType()) ? detachArray(value) : detachScalar(value);
}

static void appendPlace(Emitter &e, Values &formula, Contribution contribution, Lookahead &ahead,
                        ValueRange point) {
  IRMapping mapping;
  mapping.map(ValueRange(contribution.axes()).take_front(point.size()), point);
  for (Value index : contribution.place())
    formula.push_back(ahead.canCompute(index) ? ahead.compute(e, index, mapping) : Value());
}

/// Indices are computed outside the guard where they can be, so that they stay affine.
Contribution Lifter::guard(Contribution contribution, bool isInMap) {
  Lookahead ahead(body.getParentOp());
  ahead.allow(contribution.axes());
  Values sizes = llvm::map_to_vector(contribution.sizes(), [&](Value size) {
    Value early = ahead.computeSize(e, size);
    return early ? early : keep(size);
  });
  return {e, sizes, [&](const Values &point) {
            Values formula = {nullptr}, nothing = {e.constant(0, contribution.number().getType())};
            appendPlace(e, formula, contribution, ahead, point);
            nothing.append(llvm::count(formula, Value()) - 1, e.index(-1));
            detach(contribution, isInMap);
            auto missing = [&] {
              Values all = contribution.at(e, point), rest;
              for (auto [early, late] : llvm::zip(formula, all))
                rest.append(!early, late);
              return rest;
            };
            Values rest = e.choose(condition, missing, [&] { return nothing; });
            for (Value &value : llvm::reverse(formula))
              value = value ? value : rest.pop_back_val();
            return formula;
          }};
}

/// For a contribution that has the same places on each trip.
Contribution Lifter::reduce(Contribution contribution, const Values &sizes, Lookahead &ahead,
                            bool isInMap) {
  return {e, sizes, [&](const Values &point) {
            Values formula = {nullptr};
            appendPlace(e, formula, contribution, ahead, point);
            Emitter inside(e.getLoc(), body.getTerminator());
            auto number = [&](const Values &at) { return Values{contribution.at(inside, at)[0]}; };
            if (sizes.empty()) {
              formula[0] = total(number({})[0]);
            } else if (isSequence) {
              formula[0] =
                  elementAt(e, total(emitLoop(inside, contribution.sizes(), number)[0]), point);
            } else {
              detach(contribution, isInMap);
              formula[0] = sumOver(e, count, [&](Scalar trip) {
                return contribution.at(e, concatenate(point, Values{trip}))[0];
              });
            }
            return formula;
          }};
}

/// Spaces that differ from trip to trip are laid end to end, along one axis.
Contribution Lifter::flatten(Contribution contribution, bool isInMap) {
  Values sizes = llvm::map_to_vector(contribution.sizes(), [&](Value size) { return keep(size); });
  detach(contribution, isInMap);
  auto add = std::bind_front(addEach, std::ref(e));
  auto pointsOf = [&](Scalar trip) { return e.product(rowsAt(e, sizes, trip)); };
  Value starts = scanOver(
      e, count, e.index(0), true, [&](Scalar trip) { return Values{pointsOf(trip)}; }, add)[0];
  Value points = sumOver(e, count, pointsOf), none = filled(e, starts.getType(), points, 0);
  Value openings = emitLoop(e, count, [&](const Values &trip) {
    return Values{emitInto(e, trip, none, elementAt(e, starts, trip), e.index(1), 0, add)};
  })[0];
  Value opened = scanOver(
      e, points, e.index(0), false, [&](Scalar at) { return rowsAt(e, openings, at); }, add)[0];
  return {e, points, [&](const Values &at) {
            Values trip = {e(elementAt(e, opened, at)) - 1};
            Scalar within = e(at[0]) - elementAt(e, starts, trip);
            return contribution.at(
                e, concatenate(delinearize(e, within, rowsAt(e, sizes, trip)), trip));
          }};
}

Contribution Lifter::lift(Contribution contribution, bool isInMap) {
  Location outer = e.getLoc();
  e.setLoc(contribution.loop.getLoc());
  auto lifted = [&]() -> Contribution {
    if (condition)
      return guard(contribution, isInMap);
    Lookahead ahead(body.getParentOp());
    Values sizes = llvm::map_to_vector(contribution.sizes(),
                                       [&](Value size) { return ahead.computeSize(e, size); });
    if (llvm::is_contained(sizes, Value()))
      return flatten(contribution, isInMap);
    ahead.allow(contribution.axes());
    if (llvm::all_of(contribution.place(), [&](Value index) { return ahead.canCompute(index); }))
      return reduce(contribution, sizes, ahead, isInMap);
    detach(contribution, isInMap);
    return {e, concatenate(Values{count}, sizes), [&](Values point) {
              std::rotate(point.begin(), point.begin() + 1, point.end());
              return contribution.at(e, point);
            }};
  }();
  contribution.loop.erase();
  e.setLoc(outer);
  return lifted;
}
