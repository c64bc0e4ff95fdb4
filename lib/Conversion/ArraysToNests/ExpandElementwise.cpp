#include "Conversion/ArraysToNests/ExpandElementwise.h"

#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/DynamicSizes.h"
#include "Dialect/Builder/Lists.h"
#include "Dialect/Builder/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

static Values expandArithmetic(Emitter &e, Operation *op) {
  auto arrays =
      llvm::filter_to_vector(op->getOperands(), [](Value v) { return isArray(v.getType()); });
  Values sizes = e.dims(arrays.front());
  for (Value other : llvm::drop_begin(arrays))
    for (auto [size, otherSize] : llvm::zip(sizes, e.dims(other)))
      assertSameLength(e, size, otherSize);
  assertFitsType(e, sizes, cast<ShapedType>(op->getResult(0).getType()));

  Values results;
  for (OpResult result : op->getResults())
    results.push_back(tabulate(e, result.getType(), sizes, [&](const Values &at) {
      Values operands;
      for (Value operand : op->getOperands())
        operands.push_back(isArray(operand.getType()) ? elementAt(e, operand, at) : operand);
      Operation *scalar = e.clone(*op);
      scalar->setOperands(operands);
      for (Value value : scalar->getResults())
        value.setType(getElementTypeOrSelf(value));
      return scalar->getResult(result.getResultNumber());
    }));
  return results;
}

static Value fill(Emitter &e, Value array, ValueRange dynamicSizes, Value element) {
  auto type = cast<ShapedType>(array.getType());
  return tabulate(e, type, allSizesOf(e, type, dynamicSizes),
                  [&](const Values &) { return element; });
}

static Value expandPad(Emitter &e, tensor::PadOp pad) {
  Values low = getValueOrCreateConstantIndexOp(e, e.getLoc(), pad.getMixedLowPad());
  Values high = getValueOrCreateConstantIndexOp(e, e.getLoc(), pad.getMixedHighPad());
  Values inner = e.dims(pad.getSource()), sizes;
  for (Value size : concatenate(low, high))
    assertNotNegative(e, size);
  for (auto [before, size, after] : llvm::zip(low, inner, high))
    sizes.push_back(addSizes(e, addSizes(e, before, size), after));
  assertFitsType(e, sizes, pad.getResultType());
  return tabulate(e, pad.getResultType(), sizes, [&](const Values &at) {
    Values within;
    for (auto [index, before] : llvm::zip(at, low))
      within.push_back(e(index) - before);
    return e
        .choose(
            isInside(e, within, inner),
            [&] { return Values{elementAt(e, pad.getSource(), within)}; },
            [&] { return moveBody(e, pad.getRegion().front(), at); })
        .front();
  });
}

/// The replacements for the results of `op`, or none. Even constant splats are expanded: upstream
/// would fold a read of one, and its check with it.
static Values expand(Emitter &e, Operation *op) {
  Value result = op->getResult(0);
  SplatElementsAttr splat;
  if (auto constant = dyn_cast<arith::ConstantOp>(op);
      constant && matchPattern(op, m_Constant(&splat)))
    return {fill(e, result, {}, e.make<arith::ConstantOp>(splat.getSplatValue<TypedAttr>()))};
  if (auto repeat = dyn_cast<tensor::SplatOp>(op))
    return {fill(e, result, repeat.getDynamicSizes(), repeat.getInput())};
  if (auto empty = dyn_cast<tensor::EmptyOp>(op))
    return {
        emptyArray(e, empty.getType(), allSizesOf(e, empty.getType(), empty.getDynamicSizes()))};
  if (isa<ub::PoisonOp>(op)) {
    auto type = cast<ShapedType>(result.getType());
    return {emptyArray(e, type, allSizesOf(e, type, Values(type.getNumDynamicDims(), e.index(0))))};
  }
  if (auto generate = dyn_cast<tensor::GenerateOp>(op))
    return {tabulate(
        e, generate.getType(), allSizesOf(e, generate.getType(), generate.getDynamicExtents()),
        [&](const Values &at) { return moveBody(e, generate.getBody().front(), at).front(); })};
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return {expandPad(e, pad)};
  if (auto list = dyn_cast<tensor::FromElementsOp>(op))
    return {list.getElements().empty() ? emptyArray(e, list.getType(), e.dims(list))
                                       : emitList(e, list.getType(), list.getElements())};
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && !isArray(select.getCondition().getType()))
    return {};
  return op->hasTrait<OpTrait::Elementwise>() ? expandArithmetic(e, op) : Values();
}

void sarek::expandElementwise(ModuleOp module) {
  module.walk([](Operation *op) {
    if (op->getNumResults() == 0 || !isArray(op->getResult(0).getType()))
      return;
    Emitter e(op);
    if (Values results = expand(e, op); !results.empty()) {
      op->replaceAllUsesWith(results);
      op->erase();
    }
  });
}
