#include "Conversion/ArraysToNests/SortsToNests.h"

#include "Dialect/Builder/KeyOrder.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/ArrayOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

static Value tabulateIndices(Emitter &e, Value length, function_ref<Value(Scalar)> element) {
  return tabulate(e, RankedTensorType::get(ShapedType::kDynamic, e.getIndexType()), length,
                  [&](Values at) { return element(e(at.front())); });
}

static Value identity(Emitter &e, Value length) {
  return tabulateIndices(e, length, [](Scalar i) -> Value { return i; });
}

static Value gather(Emitter &e, Value array, Value order) {
  return tabulate(e, array.getType(), e.dims(array), [&](Values at) {
    at.front() = elementAt(e, order, at.front());
    return elementAt(e, array, at);
  });
}

/// Where element `place` comes from when sorted runs of `width` elements are merged in pairs.
static Scalar sourceOfMerged(Emitter &e, Scalar place, Scalar width, Scalar length,
                             function_ref<Scalar(Scalar)> codeAt) {
  Scalar start = place & ~(width * 2 - 1);
  Scalar middle = (start + width).min(length), end = (middle + width).min(length);
  // If the elements before `place` include the left run up to `left`, the right one is here.
  auto rightFor = [&](Scalar left) { return middle + (place - left); };

  Values bounds = e.loopWhile(
      Values{(place - (end - middle)).max(start), place.min(middle)},
      [&](Values range) { return e(range[0]) < range[1]; },
      [&](Values range) {
        Scalar left = (e(range[0]) + range[1]) >> 1;
        return e.select(codeAt(rightFor(left) - 1).isBelow(codeAt(left)), Values{range[0], left},
                        Values{left + 1, range[1]});
      });

  Scalar left = e(bounds[0]), right = rightFor(left);
  Scalar rightIsLower = codeAt(right.min(end - 1)).isBelow(codeAt(left.min(end - 1)));
  return e.select((left >= middle) | ((right < end) & rightIsLower), right, left);
}

/// The indices of `keys`, in sorted order.
static Value mergeSort(Emitter &e, Value keys, KeyOrder keyOrder) {
  Scalar length = e.dim(keys, 0);
  Scalar zeros = e.fold<math::CountLeadingZerosOp>(e.toBits(length.max(1) - 1));
  Scalar levels = e.index(64) - zeros.unsignedTo(e.getIndexType());
  auto merge = [&](Scalar level, Values order) {
    auto indexAt = [&](Scalar place) { return elementAt(e, order.front(), place); };
    auto codeAt = [&](Scalar place) {
      return keyOrder.code(e, elementAt(e, keys, indexAt(place)));
    };
    return Values{tabulateIndices(e, length, [&](Scalar place) {
      return indexAt(sourceOfMerged(e, place, e.index(1) << level, length, codeAt));
    })};
  };
  return e.loop(0, levels, 1, identity(e, length), merge).front();
}

static Values lowerInBody(Emitter &e, SortOp sort) {
  Value order =
      mergeSort(e, sort.getInputs().front(), {sort.getDescending(), sort.getIsUnsigned()});
  return llvm::map_to_vector(sort.getInputs(),
                             [&](Value input) { return gather(e, input, order); });
}

static Values lowerOnHost(Emitter &e, SortOp sort) {
  // Moving more arrays than this in every pass costs more than gathering them once.
  constexpr unsigned mostMoved = 4;
  Values moved;
  for (auto [input, result] : llvm::zip(sort.getInputs(), sort.getResults()))
    if (moved.empty() || (!result.use_empty() && cast<ShapedType>(input.getType()).getRank() == 1))
      moved.push_back(input);
  if (moved.size() > mostMoved)
    moved.truncate(1);
  auto isGathered = [&](OpResult result) {
    return !result.use_empty() &&
           !llvm::is_contained(moved, sort.getInputs()[result.getResultNumber()]);
  };
  if (llvm::any_of(sort.getResults(), isGathered))
    moved.push_back(identity(e, e.dim(moved.front(), 0)));

  auto narrowed = e.make<SortOp>(ValueRange(moved).getTypes(), moved, sort.getDescending(),
                                 sort.getIsUnsigned());
  Values results;
  for (auto [input, result] : llvm::zip(sort.getInputs(), sort.getResults()))
    if (isGathered(result))
      results.push_back(gather(e, input, narrowed.getResults().back()));
    else if (result.use_empty())
      results.push_back(input);
    else
      results.push_back(narrowed.getResult(llvm::find(moved, input) - moved.begin()));
  return results;
}

void sarek::sortsToNests(ModuleOp module) {
  module.walk([](SortOp sort) {
    Emitter e(sort);
    commonLength(e, sort.getInputs());
    sort->replaceAllUsesWith(sort->getParentOfType<FusedOp>() ? lowerInBody(e, sort)
                                                              : lowerOnHost(e, sort));
    sort.erase();
  });
}
