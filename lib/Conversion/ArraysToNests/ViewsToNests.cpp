#include "Conversion/ArraysToNests/ViewsToNests.h"

#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Views.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static Values valuesOf(Emitter &e, ArrayRef<OpFoldResult> numbers) {
  return getValueOrCreateConstantIndexOp(e, e.getLoc(), numbers);
}

static Value lower(Emitter &e, TransposeOp transpose) {
  SmallVector<int64_t> order = transpose.getOrder();
  Values sizes;
  for (int64_t from : order)
    sizes.push_back(e.dim(transpose.getInput(), from));
  return tabulate(e, transpose.getType(), sizes, [&](const Values &at) {
    Values source(at.size());
    for (auto [from, index] : llvm::zip(order, at))
      source[from] = index;
    return elementAt(e, transpose.getInput(), source);
  });
}

/// Where the element `at` of a slice is in the whole array.
template <typename SliceOp>
static Values placeInWhole(Emitter &e, SliceOp slice, ValueRange at) {
  Values place = valuesOf(e, slice.getMixedOffsets()), steps = valuesOf(e, slice.getMixedStrides());
  llvm::SmallBitVector kept = ~slice.getDroppedDims();
  for (auto [dimension, index] : llvm::zip(kept.set_bits(), at))
    place[dimension] = e(index) * steps[dimension] + place[dimension];
  return place;
}

template <typename SliceOp>
static Values sizesOfSlice(Emitter &e, SliceOp slice) {
  Values all = valuesOf(e, slice.getMixedSizes()), sizes;
  llvm::SmallBitVector kept = ~slice.getDroppedDims();
  for (unsigned dimension : kept.set_bits())
    sizes.push_back(all[dimension]);
  return sizes;
}

static Value lower(Emitter &e, tensor::ExtractSliceOp slice) {
  return tabulate(e, slice.getType(), sizesOfSlice(e, slice), [&](const Values &at) {
    return elementAt(e, slice.getSource(), placeInWhole(e, slice, at));
  });
}

static Value lower(Emitter &e, tensor::InsertSliceOp slice) {
  Values sizes = sizesOfSlice(e, slice);
  for (auto [has, wanted] : llvm::zip(e.dims(slice.getSource()), sizes))
    assertSameLength(e, has, wanted);
  // With a stride of 0, several elements land in one place.
  bool isUnique = llvm::all_of(slice.getStaticStrides(), [](int64_t stride) {
    return ShapedType::isStatic(stride) && stride != 0;
  });
  return overwrite(e, slice.getSource(), slice.getDest(), sizes, isUnique,
                   [&](const Values &at) { return placeInWhole(e, slice, at); });
}

static Value lower(Emitter &e, tensor::CollapseShapeOp collapse) {
  Values old = e.dims(collapse.getSrc()), sizes;
  for (const ReassociationIndices &group : collapse.getReassociationIndices())
    sizes.push_back(countElements(e, ValueRange(old).slice(group.front(), group.size())));
  assertFitsType(e, sizes, collapse.getResultType());
  return reshape(e, collapse.getResultType(), collapse.getSrc(), sizes);
}

static Value lower(Emitter &e, tensor::ExpandShapeOp expand) {
  Values sizes = valuesOf(e, expand.getMixedOutputShape());
  for (Value size : sizes)
    assertNotNegative(e, size);
  assertFitsType(e, sizes, expand.getResultType());
  if (expand.getSrcType().getRank() == 0)
    assertSameLength(e, e.index(1), e.product(sizes));
  for (auto [length, group] : llvm::zip(e.dims(expand.getSrc()), expand.getReassociationIndices()))
    assertSameLength(e, length,
                     multiplySizes(e, ValueRange(sizes).slice(group.front(), group.size())));
  return reshape(e, expand.getResultType(), expand.getSrc(), sizes);
}

/// The element `at` of `parts`, which start at `starts` along one dimension.
static Value elementOfJoined(Emitter &e, ValueRange parts, ValueRange starts, unsigned along,
                             Values at) {
  if (parts.size() == 1) {
    at[along] = e(at[along]) - starts.front();
    return elementAt(e, parts.front(), at);
  }
  auto among = [&](size_t first, size_t count) {
    return Values{
        elementOfJoined(e, parts.slice(first, count), starts.slice(first, count), along, at)};
  };
  size_t half = parts.size() / 2;
  return e
      .choose(
          e(at[along]) < starts[half], [&] { return among(0, half); },
          [&] { return among(half, parts.size() - half); })
      .front();
}

static Value lower(Emitter &e, tensor::ConcatOp concat) {
  unsigned along = concat.getDim();
  Values sizes = e.dims(concat.getInputs().front()), starts = {e.index(0)};
  for (Value part : concat.getInputs().drop_front()) {
    starts.push_back(sizes[along]);
    for (auto [dimension, size] : llvm::enumerate(e.dims(part)))
      if (dimension == along)
        sizes[along] = addSizes(e, sizes[along], size);
      else
        assertSameLength(e, sizes[dimension], size);
  }
  assertFitsType(e, sizes, concat.getResultType());
  return tabulate(e, concat.getResultType(), sizes, [&](const Values &at) {
    return elementOfJoined(e, concat.getInputs(), starts, along, at);
  });
}

void sarek::viewsToNests(ModuleOp module) {
  module.walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<TransposeOp, tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::CollapseShapeOp,
              tensor::ExpandShapeOp, tensor::ConcatOp>([](auto view) {
          Emitter e(view);
          view->getResult(0).replaceAllUsesWith(lower(e, view));
          view.erase();
        });
  });
}
