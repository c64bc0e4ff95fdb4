#include "Dialect/Transforms/SizeRows.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Transforms/Simplify.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

/// Lets each `tensor.dim` under `root` ask the array, or the value, that the size comes from.
static void resolveDims(Operation *root) {
  root->walk([](tensor::DimOp dim) {
    Size size = Size::of(dim);
    if (size.value == dim.getSource() || size.value == dim.getResult())
      return;
    Emitter e(dim);
    dim.replaceAllUsesWith(tracedSize(e, dim.getSource(), *dim.getConstantIndex()));
    dim.erase();
  });
}

/// The size of the row that `loop` yields first, or 0 if there is none.
static Value sizeOfFirstRow(Emitter &e, FusedOp loop, unsigned result, unsigned dimension) {
  Values firstPoint, origin(loop.getSizes().size(), e.index(0));
  for (Value size : loop.getSizes())
    firstPoint.push_back(e(size).min(1));
  auto type =
      RankedTensorType::get(SmallVector(origin.size(), ShapedType::kDynamic), e.getIndexType());
  Value sizes = tabulate(e, type, firstPoint, [&](const Values &at) {
    return e.dim(e.inlineBlock(*loop.getBody(), at)[result], dimension);
  });
  return e
      .choose(
          e.product(firstPoint).ne(0), [&] { return Values{elementAt(e, sizes, origin)}; },
          [&] { return Values{e.index(0)}; })
      .front();
}

static Value rowSize(FusedOp loop, unsigned result, unsigned dimension) {
  Emitter e(loop);
  auto type = cast<ShapedType>(loop.getResult(result).getType());
  if (int64_t stated = type.getDimSize(loop.getSizes().size() + dimension);
      ShapedType::isStatic(stated))
    return e.index(stated);
  Size size = Size::of(loop.getYielded()[result], dimension);
  Value known = size.isConstant() || isDefinedOutside(size.value, loop)
                    ? tracedSize(e, loop.getYielded()[result], dimension)
                    : sizeOfFirstRow(e, loop, result, dimension);
  // The body checks that a size is not negative, but it may never run.
  auto clamp = known.getDefiningOp<arith::MaxSIOp>();
  bool isSafe =
      known.getDefiningOp<tensor::DimOp>() || (clamp && matchPattern(clamp.getRhs(), m_Zero()));
  return isSafe ? known : e(known).max(0);
}

/// Whether `row` comes straight from an inner loop of exactly these sizes.
static bool isMadeWithSizes(Value row, FusedOp loop, ValueRange sizes) {
  auto inner = row.getDefiningOp<FusedOp>();
  return inner && inner->getParentOp() == loop &&
         !inner.isTotal(cast<OpResult>(row).getResultNumber()) &&
         llvm::all_of(llvm::enumerate(sizes), [&](auto size) {
           return Size::of(row, size.index()) == Size::of(size.value());
         });
}

static void sizeRowsOf(FusedOp loop) {
  for (OpOperand &yielded : loop.getBody()->getTerminator()->getOpOperands()) {
    Value row = yielded.get();
    if (!isArray(row.getType()) || loop.isTotal(yielded.getOperandNumber()))
      continue;
    resolveDims(loop);
    hoistInvariants(loop);

    auto type = cast<RankedTensorType>(row.getType());
    Values sizes;
    for (unsigned dimension = 0; dimension < type.getRank(); ++dimension)
      sizes.push_back(rowSize(loop, yielded.getOperandNumber(), dimension));
    if (isMadeWithSizes(row, loop, sizes))
      continue;

    Emitter e(loop.getLoc(), yielded.getOwner());
    for (auto [first, own] : llvm::zip(sizes, e.dims(row)))
      assertSameLength(e, first, own);
    yielded.set(tabulate(e, type, sizes, [&](const Values &at) { return elementAt(e, row, at); }));
  }
}

void sarek::sizeRows(Operation *root) {
  root->walk(sizeRowsOf);
  resolveDims(root);
}
