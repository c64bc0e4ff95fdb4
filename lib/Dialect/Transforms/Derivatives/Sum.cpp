// Sums the contributions to an array. See Contribution.h.
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Transforms/Derivatives/Places.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

namespace {

/// How an index of the array gives up to two axes of a contribution: `pivot` by division, and
/// `minor` as the remainder. The `free` axes are summed over instead. With no pivot, the index only
/// has to match.
struct Equation {
  Form form;
  int pivot = Form::noAxis, minor = Form::noAxis;
  SmallVector<int, 1> free;
  /// Whether every index of the array gives a pivot that is large enough, or small enough.
  bool isAlwaysAbove = false, isAlwaysBelow = false;
};

/// A contribution within a box where its places are affine.
struct Affine {
  Contribution contribution;
  SmallVector<Equation, 2> equations;
  Values from, to;
  /// Whether it reaches all of the array, but for a border of constant width.
  bool covers = true;
  /// Whether this is the copy for the few indices that only part of a window reaches.
  bool isNearEdge = false;
};

class Summation {
public:
  Summation(Emitter &e, Value primal) : e(e), type(primal.getType()), sizes(sizesOf(e, primal)) {}

  void add(Contribution contribution);
  Value finish(Value dense, bool isAccumulator);

private:
  Contribution part(Contribution whole, const Values &from, const Values &to, int axis,
                    Value length, function_ref<Value(Value)> position, Value condition = {});
  bool peelBorders(Affine &affine, Places &places);
  void scatterBorders(Affine &affine, const Places &places);
  Value numberAt(const Affine &affine, const Values &index, Values point, size_t first,
                 Value valid);
  Value sumAlong(const Affine &affine, const Values &index, Values point, size_t first, int axis);
  Value areWindowsShort(ArrayRef<Affine *> mapped);
  Value addInPlace(Value array, Affine &affine);
  Value scatter(Value array, Contribution contribution);

  Emitter &e;
  Type type;
  Values sizes;
  SmallVector<Affine, 0> affines;
  SmallVector<Contribution> scattered;
  /// Whether a sum visits all of a free axis, and not only the stretch that meets the index.
  bool sumsWholeAxes = false;
  bool hasArbitraryPlaces = false;
};

} // namespace

/// Fails if the places do not tell the axes apart at a cost like that of the reads.
static LogicalResult solve(Places &places, SmallVectorImpl<Equation> &equations) {
  BitVector known(places.sizes.size());
  for (const Form &form : places.place) {
    Equation &equation = equations.emplace_back(Equation{form});
    auto unknown = llvm::filter_to_vector(form.axes(), [&](int axis) { return !known[axis]; });
    if (unknown.empty())
      continue;
    for (int axis : unknown)
      known.set(axis);
    auto strideOf = [&](int axis) { return form.strideOf(axis).asConstant(); };
    auto isSmall = [&](int axis) { return places.sizes[axis].asConstant().has_value(); };

    // Rows laid end to end: `major * stride + minor`, where no row is longer than the stride.
    for (int minor : unknown) {
      int major = unknown.front() + unknown.back() - minor;
      Form slack = form.strideOf(major) - places.sizes[minor];
      if (unknown.size() == 2 && strideOf(minor) == 1 &&
          (!strideOf(major) || (*strideOf(major) > 1 && places.isNeverNegative(slack)))) {
        equation.pivot = major;
        equation.minor = minor;
        if (!places.isNeverNegative(slack))
          places.conditions.push_back(slack);
        break;
      }
    }
    if (equation.pivot != Form::noAxis)
      continue;

    if (auto *large = llvm::find_if_not(unknown, isSmall); large != unknown.end())
      std::iter_swap(large, unknown.begin());
    equation.pivot = unknown.front();
    equation.free.assign(unknown.begin() + 1, unknown.end());
    if (unknown.size() > 1 &&
        !llvm::all_of(unknown, [&](int axis) { return strideOf(axis).has_value(); }))
      return failure();
    if (!strideOf(equation.pivot))
      places.conditions.push_back(form.strideOf(equation.pivot) - 1);
  }
  return success(known.all());
}

/// `whole` with the axes before `axis` kept to their box, and that one at `position(t)` for t below
/// `length`. With no length the axis is gone, and the numbers are zero unless `condition` holds.
Contribution Summation::part(Contribution whole, const Values &from, const Values &to, int axis,
                             Value length, function_ref<Value(Value)> position, Value condition) {
  Values space = whole.sizes();
  for (int earlier = 0; earlier < axis; ++earlier)
    space[earlier] = (e(to[earlier]) - from[earlier]).max(0);
  if (length)
    space[axis] = length;
  else
    space.erase(space.begin() + axis);
  return {e, space, [&](Values point) {
            if (!length)
              point.insert(point.begin() + axis, Value());
            for (int earlier = 0; earlier < axis; ++earlier)
              point[earlier] = e(point[earlier]) + from[earlier];
            point[axis] = position(point[axis]);
            if (length)
              return whole.at(e, point);
            Values formula = {guarded(e, condition, whole.number().getType(), 0,
                                      [&] { return whole.at(e, point)[0]; })};
            Lookahead ahead(whole.loop);
            IRMapping mapping;
            mapping.map(whole.axes(), point);
            for (Value index : whole.place())
              formula.push_back(ahead.compute(e, index, mapping));
            return formula;
          }};
}

/// Adds each point of a thin border as a contribution with one axis less.
bool Summation::peelBorders(Affine &affine, Places &places) {
  constexpr int64_t thickest = 4;
  SmallVector<std::array<int64_t, 2>> widths(places.sizes.size());
  for (auto [width, size, least, limits] :
       llvm::zip(widths, places.sizes, places.least, places.limits)) {
    for (const Form &bound : least)
      width[0] = std::max(width[0], bound.asConstant().value_or(INT64_MAX));
    for (const Form &bound : limits)
      width[1] = std::max(width[1], (size - bound).asConstant().value_or(INT64_MAX));
    if (std::max(width[0], width[1]) > thickest)
      return false;
  }
  // The places of a border are computed whether or not it exists, so they must read nothing.
  Lookahead ahead(affine.contribution.loop);
  ahead.allow(affine.contribution.axes());
  if (!places.conditions.empty() ||
      !llvm::all_of(affine.contribution.place(), [&](Value at) { return ahead.canCompute(at); }))
    return false;

  for (auto [axis, width, whole] : llvm::enumerate(widths, affine.contribution.sizes())) {
    Scalar size = e(whole);
    affine.from.push_back(e.index(width[0]));
    affine.to.push_back(size - width[1]);
    auto peel = [&](Value position, Value exists) {
      add(part(
          affine.contribution, affine.from, affine.to, static_cast<int>(axis), nullptr,
          [&](Value) { return position; }, exists));
    };
    for (int64_t step = 0; step < width[0]; ++step)
      peel(e.index(step), size > step);
    for (int64_t step = 1; step <= width[1]; ++step)
      peel(size - step, size - step >= width[0]);
  }

  SizeEqualities equalities(affine.contribution.loop);
  for (auto [equation, length] : llvm::zip(affine.equations, sizes)) {
    int axis = equation.pivot;
    if (axis == Form::noAxis || equation.form.axes().size() > 1 ||
        equation.form.strideOf(axis).asConstant() != 1)
      continue;
    Form offset = equation.form.without(axis);
    Form spare = equalities.areEqual(affine.contribution.sizes()[axis], length)
                     ? Form()
                     : places.sizes[axis] - places.formOfSize(length);
    equation.isAlwaysAbove = places.isNeverNegative(offset * -1 - widths[axis][0]);
    equation.isAlwaysBelow = places.isNeverNegative(spare + offset - widths[axis][1]);
  }
  return true;
}

/// For a border whose width is known only as the program runs. It is often empty.
void Summation::scatterBorders(Affine &affine, const Places &places) {
  for (auto [axis, size] : llvm::enumerate(affine.contribution.sizes())) {
    Scalar from = e.index(0), to = e(size);
    for (const Form &bound : places.least[axis])
      from = from.max(bound.emit(e)).min(size);
    for (const Form &bound : places.limits[axis])
      to = to.min(bound.emit(e)).max(from);
    for (const Form &condition : axis == 0 ? ArrayRef(places.conditions) : ArrayRef<Form>())
      to = e.select(e(condition.emit(e)) >= 0, to, from);
    affine.from.push_back(from);
    affine.to.push_back(to);
    if (places.least[axis].empty() && to == size)
      continue;
    Scalar inner = to - from;
    scattered.push_back(part(affine.contribution, affine.from, affine.to, static_cast<int>(axis),
                             e(size) - inner, [&](Value t) {
                               Value isBefore = e(t) < from;
                               return e.select(isBefore, t, e(t) + inner);
                             }));
  }
}

void Summation::add(Contribution contribution) {
  // A loop under the test of an index would lose its schedule.
  if (contribution.hasLoops())
    contribution.settle(e);
  Places places(e, contribution);
  Affine affine{contribution};
  if (!places.isAffine || failed(solve(places, affine.equations))) {
    if (!places.sizes.empty()) {
      hasArbitraryPlaces = true;
      return scattered.push_back(contribution);
    }
    contribution.settle(e);
    return add(contribution);
  }
  if (!peelBorders(affine, places))
    scatterBorders(affine, places);
  SizeEqualities equalities(contribution.loop);
  for (auto [equation, length] : llvm::zip(affine.equations, sizes))
    affine.covers &= equation.pivot != Form::noAxis &&
                     ((places.sizes[equation.pivot] - places.formOfSize(length)).asConstant() ||
                      equalities.areEqual(unclamped(contribution.sizes()[equation.pivot]), length));
  affines.push_back(affine);
}

/// The free axis of which a sum may visit only a stretch, if there is one.
static int stretchedAxis(const Affine &affine, const Equation &equation) {
  int axis = equation.free.empty() ? Form::noAxis : equation.free.back();
  return axis != Form::noAxis && std::abs(*equation.form.strideOf(axis).asConstant()) == 1 &&
                 !getConstantIntValue(affine.to[axis])
             ? axis
             : Form::noAxis;
}

/// Whether whole axes take at most twice the steps of their stretches, or null if there are none.
Value Summation::areWindowsShort(ArrayRef<Affine *> mapped) {
  Value areShort;
  for (Affine *affine : mapped)
    for (auto [equation, length] : llvm::zip(affine->equations, sizes))
      if (stretchedAxis(*affine, equation) != Form::noAxis) {
        int64_t stride = std::abs(*equation.form.strideOf(equation.pivot).asConstant());
        Scalar windows = e(affine->to[equation.pivot]) - affine->from[equation.pivot];
        Scalar isShort = e(length) <= windows * (2 * stride);
        areShort = areShort ? isShort & areShort : isShort;
      }
  return areShort;
}

/// What `affine` adds at `index`, given the axes in `point` and `valid` from the equations before
/// `first`.
Value Summation::numberAt(const Affine &affine, const Values &index, Values point, size_t first,
                          Value valid) {
  Contribution contribution = affine.contribution;
  Type element = contribution.number().getType();
  if (first == index.size())
    return guarded(e, valid, element, 0, [&] { return contribution.at(e, point)[0]; });

  const Equation &equation = affine.equations[first];
  auto [pivot, minor] = std::pair(equation.pivot, equation.minor);
  Form others = pivot == Form::noAxis ? equation.form : equation.form.without(pivot);
  if (minor != Form::noAxis)
    others = others.without(minor);
  std::optional<int64_t> stride = equation.form.strideOf(pivot).asConstant();

  for (int axis : equation.free)
    if (!point[axis])
      return guarded(e, valid, element, 0,
                     [&] { return sumAlong(affine, index, point, first, axis); });

  Scalar rest = e(index[first]) - others.emit(e, point), holds = e(valid);
  auto place = [&](int axis, Scalar position, bool isAbove, bool isBelow) {
    point[axis] = position;
    if (!isAbove)
      holds = (position >= affine.from[axis]) & holds;
    if (!isBelow)
      holds = (position < affine.to[axis]) & holds;
  };
  if (pivot == Form::noAxis) {
    holds = rest.eq(0) & holds;
  } else {
    if (stride && *stride < 0)
      rest = e.index(0) - rest;
    Value divisor =
        stride ? e.index(std::abs(*stride)) : e(equation.form.strideOf(pivot).emit(e)).max(1);
    if (stride && std::abs(*stride) == 1) {
      place(pivot, rest, equation.isAlwaysAbove, equation.isAlwaysBelow);
    } else {
      holds = (rest >= 0) & holds;
      place(pivot, rest.floorDiv(divisor), false, false);
      if (minor == Form::noAxis)
        holds = rest.mod(divisor).eq(0) & holds;
      else
        place(minor, rest.mod(divisor), false, false);
    }
  }
  return numberAt(affine, index, point, first + 1, holds);
}

/// Sums `numberAt` over a free axis of the equation `first`.
Value Summation::sumAlong(const Affine &affine, const Values &index, Values point, size_t first,
                          int axis) {
  auto sumBetween = [&](const Affine &summed, Scalar from, Scalar to) {
    return sumOver(e, (to - from).max(0), [&](Scalar step) {
      point[axis] = step + from;
      return numberAt(summed, index, point, first, e.constant(1, e.getI1Type()));
    });
  };
  const Equation &equation = affine.equations[first];
  Scalar from = e(affine.from[axis]), to = e(affine.to[axis]);
  int64_t own = *equation.form.strideOf(axis).asConstant();
  if (axis != equation.free.back() || std::abs(own) != 1)
    return sumBetween(affine, from, to);

  // The stretch of the axis that meets the index.
  int pivot = equation.pivot;
  int64_t stride = *equation.form.strideOf(pivot).asConstant();
  Scalar rest = e(index[first]) - equation.form.without(pivot).without(axis).emit(e, point);
  Scalar atFirst = (rest - e(affine.from[pivot]) * stride) * own;
  Scalar atLast = (rest - (e(affine.to[pivot]) - 1) * stride) * own;
  auto [least, most] = stride * own > 0 ? std::pair(atLast, atFirst) : std::pair(atFirst, atLast);
  // Either axis of a convolution may be the long one.
  if (!sumsWholeAxes && axis == stretchedAxis(affine, equation))
    return sumBetween(affine, from.max(least), to.min(most + 1));
  if (std::abs(stride) != 1 || affine.isNearEdge)
    return sumBetween(affine, from, to);

  Affine inner = affine, outer = affine;
  inner.equations[first].isAlwaysAbove = inner.equations[first].isAlwaysBelow = true;
  outer.isNearEdge = true;
  Scalar startsInside = least <= from;
  return e.choose(
      startsInside & (most + 1 >= to), [&] { return Values{sumBetween(inner, from, to)}; },
      [&] { return Values{sumBetween(outer, from, to)}; })[0];
}

static Value addFloats(Emitter &e, Value a, Value b) {
  return Real(e, a) + Real(e, converted(e, b, a.getType()));
}

Value Summation::scatter(Value array, Contribution contribution) {
  return emitLoop(e, contribution.sizes(), [&](const Values &point) {
    Values formula = contribution.at(e, point);
    return Values{emitInto(e, point, array, ValueRange(formula).drop_front(),
                           converted(e, formula[0], getElementTypeOrSelf(array)), 0,
                           std::bind_front(addEach, std::ref(e)))};
  })[0];
}

/// For a contribution that has a place of its own for each point.
Value Summation::addInPlace(Value array, Affine &affine) {
  Values space, sums;
  for (auto [from, to] : llvm::zip(affine.from, affine.to))
    space.push_back((e(to) - from).max(0));
  auto formulaAt = [&](const Values &point) {
    return affine.contribution.at(e, addEach(e, point, affine.from));
  };
  if (space.empty()) {
    Values formula = formulaAt({}), at = ValueRange(formula).drop_front();
    auto update = [&] {
      Value sum = addFloats(e, elementAt(e, array, at), formula[0]);
      return Values{e.make<tensor::InsertOp>(sum, array, at)};
    };
    return e.choose(isInside(e, at, sizes), update, [&] { return Values{array}; })[0];
  }
  sums = emitLoop(e, space, [&](const Values &point) {
    Values formula = formulaAt(point);
    return Values{
        addFloats(e, elementOr(e, array, ValueRange(formula).drop_front(), 0), formula[0])};
  });
  return emitLoop(e, space, [&](const Values &point) {
    Values formula = formulaAt(point);
    return Values{emitUnique(e, point, array, ValueRange(formula).drop_front(),
                             elementAt(e, sums[0], point))};
  })[0];
}

Value Summation::finish(Value dense, bool isAccumulator) {
  // Each contribution in the map costs a test at every element.
  constexpr int64_t smallArray = 16, mostPartial = 32;
  auto shaped = cast<ShapedType>(type);
  bool isSmall = shaped.hasStaticShape() && shaped.getNumElements() <= smallArray;
  bool needsMap =
      !dense || !isAccumulator || isSmall || llvm::any_of(affines, std::mem_fn(&Affine::covers));
  int64_t partial = 0;
  SmallVector<Affine *> mapped, inPlace;
  for (Affine &affine : affines) {
    bool hasFree =
        llvm::any_of(affine.equations, [](const Equation &one) { return !one.free.empty(); });
    bool isMapped = affine.covers || hasFree || (needsMap && (isSmall || ++partial <= mostPartial));
    (isMapped ? mapped : inPlace).push_back(&affine);
  }

  Type given = dense ? dense.getType() : type;
  type = hasArbitraryPlaces && !isAccumulator ? accumulatorFor(given) : given;
  dense = dense ? converted(e, dense, type) : dense;
  Value array = dense;
  auto gather = [&](bool wholeAxes) {
    sumsWholeAxes = wholeAxes;
    return Values{tabulate(e, type, sizes, [&](const Values &index) {
      Value sum = dense ? elementAt(e, dense, index) : Value();
      for (Affine *affine : mapped) {
        Value term =
            numberAt(*affine, index, Values(affine->from.size()), 0, e.constant(1, e.getI1Type()));
        sum = sum ? addFloats(e, sum, term) : converted(e, term, getElementTypeOrSelf(type));
      }
      return sum;
    })};
  };
  // Sums of one length run side by side in vectors. A body has too few points to repay the code.
  if (Value areShort = isInBody(&*e.getInsertionPoint()) ? Value() : areWindowsShort(mapped))
    array = e.choose(areShort, [&] { return gather(true); }, [&] { return gather(false); })[0];
  else if (!mapped.empty())
    array = gather(false)[0];
  else if (!array)
    array = filled(e, type, sizes, 0);
  for (Affine *affine : inPlace)
    array = addInPlace(array, *affine);
  for (Contribution contribution : scattered) {
    array = scatter(array, contribution);
    contribution.loop.erase();
  }
  for (Affine &affine : affines)
    affine.contribution.loop.erase();
  return converted(e, array, given);
}

Type sarek::accumulatorFor(Type type) {
  if (getElementTypeOrSelf(type).getIntOrFloatBitWidth() >= 32)
    return type;
  Type single = Float32Type::get(type.getContext());
  return isArray(type) ? cast<ShapedType>(type).clone(single) : single;
}

Value sarek::converted(Emitter &e, Value value, Type type) {
  auto element = cast<FloatType>(getElementTypeOrSelf(type));
  if (getElementTypeOrSelf(value) == element)
    return value;
  if (!isArray(type))
    return Real(e, value).to(element);
  return tabulate(e, type, sizesOf(e, value),
                  [&](const Values &at) { return converted(e, elementAt(e, value, at), element); });
}

Value sarek::sum(Emitter &e, Value primal, const Adjoint &adjoint) {
  if (adjoint.contributions.empty())
    return adjoint.dense;
  Summation summation(e, primal);
  for (Contribution contribution : adjoint.contributions)
    summation.add(contribution);
  return summation.finish(adjoint.dense, adjoint.isAccumulator);
}
