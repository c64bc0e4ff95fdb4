#include "Conversion/ArraysToNests/CombineRows.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/IR/Body.h"
#include "Dialect/Transforms/Fuse.h"
#include "Dialect/Transforms/Simplify.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

bool sarek::combinesArrays(Operation *op) {
  Block &body = op->getRegion(0).front();
  return llvm::any_of(body.getArgumentTypes(), isArray) || Cost(body).holdsArrays;
}

/// The one loop of an operator on one array that combines elements at the same place, or null.
static FusedOp elementwiseLoop(Block &body) {
  auto loop = body.getTerminator()->getOperand(0).getDefiningOp<FusedOp>();
  if (body.getNumArguments() != 2 || !isArray(body.getArgument(0).getType()) || !loop ||
      loop->getBlock() != &body || loop.getNumResults() != 1 || !isMap(loop) ||
      Cost(*loop.getBody()).holdsArrays || !isScalar(loop.getYielded().front().getType()))
    return nullptr;

  auto isOfArgument = [&](Value value, std::optional<int64_t> dimension = std::nullopt) {
    Size size = Size::of(value);
    return size.isConstant() ||
           (size.isDimension() && llvm::is_contained(body.getArguments(), size.value) &&
            size.number == dimension.value_or(size.number));
  };
  auto readsOwnElement = [&](Operation *user) {
    auto read = dyn_cast<tensor::ExtractOp>(user);
    return read && llvm::is_contained(body.getArguments(), read.getTensor()) &&
           llvm::equal(read.getIndices(), loop.getIndices());
  };
  for (auto [dimension, size, index] : llvm::enumerate(loop.getSizes(), loop.getIndices()))
    if (!isOfArgument(size, dimension) || !llvm::all_of(index.getUsers(), readsOwnElement))
      return nullptr;

  // Apart from constants, the rest may only compare the sizes of the two sides.
  for (Operation &op : body.without_terminator()) {
    if (&op == loop || isa<arith::ConstantOp>(op))
      continue;
    bool aboutSizes = (isa<tensor::DimOp>(op) && isOfArgument(op.getResult(0))) ||
                      (isa<arith::CmpIOp>(op) && llvm::all_of(op.getOperands(), isOfArgument)) ||
                      isLengthAssertion(&op);
    if (!aboutSizes ||
        llvm::any_of(op.getUsers(), [&](Operation *user) { return loop->isProperAncestor(user); }))
      return nullptr;
  }
  for (Value side : body.getArguments())
    for (Operation *user : side.getUsers())
      if (isa<tensor::DimOp>(user) ? loop->isAncestor(user) : !readsOwnElement(user))
        return nullptr;
  return loop;
}

void sarek::emitScalarOperator(Emitter &e, Region &region, FusedOp loop) {
  Block &outer = *loop->getBlock();
  Type element = loop.getYielded().front().getType();
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&region, {}, {element, element}, {e.getLoc(), e.getLoc()});
  IRMapping mapping;
  for (auto constant : outer.getOps<arith::ConstantOp>())
    e.clone(*constant, mapping);
  Value result = e.inlineBlock(*loop.getBody(), loop.getIndices(), mapping).front();
  e.make<YieldOp>(result);
  block->walk([&](tensor::ExtractOp read) {
    const auto *side = llvm::find(outer.getArguments(), read.getTensor());
    if (side == outer.args_end())
      return;
    read.replaceAllUsesWith(block->getArgument(side->getArgNumber()));
    read.erase();
  });
}

/// Combines each column on its own. `collective` makes the op for one, from its index and element.
template <typename CollectiveOp>
static Value combineColumn(Emitter &e, FusedOp elementwise, Value input, Value neutral,
                           Value length, ValueRange column, bool flag) {
  Value start = elementAt(e, neutral, column);
  Type type = start.getType();
  if (std::is_same_v<CollectiveOp, PrefixOp>)
    type = RankedTensorType::get(ShapedType::kDynamic, type);
  return emitFused(e, length, type,
                   [&](Values index) {
                     Value element = elementAt(e, input, concatenate(index, column));
                     auto collective =
                         e.make<CollectiveOp>(start.getType(), index.front(), element, start, flag);
                     emitScalarOperator(e, collective.getRegion(), elementwise);
                     return concatenate(collective.getResults());
                   })
      .getResult(0);
}

/// The sizes of `neutral`, which any rows of `input` must have too.
static Values columnSizes(Emitter &e, Value input, Value neutral, Value length) {
  Values sizes = e.dims(neutral);
  for (auto [dimension, size] : llvm::enumerate(sizes))
    assertSameLength(e, size, e.select(e(length).eq(0), size, e.dim(input, dimension + 1)));
  return sizes;
}

static Values apply(Emitter &e, Block &body, ValueRange left, ValueRange right, TypeRange results) {
  return conform(e,
                 e.inlineBlock(body, conform(e, concatenate(left, right), body.getArgumentTypes())),
                 results);
}

/// Arrays of `count` rows that `row(index, types)` gives.
static Values mapRows(Emitter &e, ValueRange like, Value count,
                      function_ref<Values(Scalar, TypeRange)> row) {
  SmallVector<Type> rows =
      llvm::map_to_vector(like.getTypes(), [](Type type) { return rowType(type); });
  return emitFused(e, count, like.getTypes(),
                   [&](Values index) { return row(e(index.front()), rows); })
      .getResults();
}

static Values withAnyLength(Emitter &e, ValueRange arrays) {
  Values relaxed;
  for (Value array : arrays) {
    auto type = cast<RankedTensorType>(array.getType());
    SmallVector<int64_t> shape(type.getShape());
    shape.front() = ShapedType::kDynamic;
    relaxed.push_back(conform(e, array, type.clone(shape)));
  }
  return relaxed;
}

/// Whether each array that an operator gives has the shape of one that it takes.
static bool keepsShapes(Block &body) {
  for (Value result : body.getTerminator()->getOperands())
    for (int64_t dimension = 0;
         isArray(result.getType()) && dimension < cast<ShapedType>(result.getType()).getRank();
         ++dimension)
      if (Size size = Size::of(result, dimension);
          !size.isConstant() && !llvm::is_contained(body.getArguments(), size.value))
        return false;
  return true;
}

FusedOp sarek::tidyOperator(Operation *op) {
  simplify(op);
  fuse(op);
  simplify(op);
  return elementwiseLoop(op->getRegion(0).front());
}

Values sarek::combineRows(Emitter &e, ReduceOp reduce, Value length) {
  TypeRange types = reduce.getResultTypes();
  if (FusedOp elementwise = tidyOperator(reduce)) {
    Value input = reduce.getInputs().front(), neutral = reduce.getNeutral().front();
    return {
        tabulate(e, types.front(), columnSizes(e, input, neutral, length), [&](const Values &at) {
          return combineColumn<TotalOp>(e, elementwise, input, neutral, length, at,
                                        reduce.getCommutative());
        })};
  }

  // Halving the rows is parallel, and a tree. It needs all partial results to have one shape.
  Block &body = *reduce.getBody();
  Values rows = withAnyLength(e, reduce.getInputs());
  if (keepsShapes(body)) {
    rows = e.loopWhile(
        rows, [&](Values left) { return e.dim(left.front(), 0) > 1; },
        [&](const Values &left) {
          Scalar count = e.dim(left.front(), 0);
          return mapRows(e, left, count.ceilDiv(2), [&](Scalar pair, TypeRange rowTypes) {
            Values first = rowsAt(e, left, pair * 2);
            return e.choose(
                pair * 2 + 1 < count,
                [&] { return apply(e, body, first, rowsAt(e, left, pair * 2 + 1), rowTypes); },
                [&] { return first; });
          });
        });
  }
  return e.loop(0, e.dim(rows.front(), 0), 1, reduce.getNeutral(),
                [&](Scalar i, const Values &before) {
                  return apply(e, body, before, rowsAt(e, rows, i), types);
                });
}

Values sarek::combineRows(Emitter &e, ScanOp scan, Value length) {
  if (FusedOp elementwise = tidyOperator(scan)) {
    Value input = scan.getInputs().front(), neutral = scan.getNeutral().front();
    Values sizes = columnSizes(e, input, neutral, length);
    auto type = RankedTensorType::get(SmallVector(sizes.size() + 1, ShapedType::kDynamic),
                                      getElementTypeOrSelf(input));
    Value columns = tabulate(e, type, sizes, [&](const Values &at) {
      return combineColumn<PrefixOp>(e, elementwise, input, neutral, length, at,
                                     scan.getExclusive());
    });
    return {tabulate(e, input.getType(), e.dims(input), [&](Values at) {
      std::rotate(at.begin(), at.begin() + 1, at.end());
      return elementAt(e, columns, at);
    })};
  }

  // Each pass doubles the stretch that a row covers (Hillis and Steele 1986).
  Block &body = *scan.getBody();
  Values inputs = withAnyLength(e, scan.getInputs());
  Values start = mapRows(e, inputs, length, [&](Scalar i, TypeRange types) {
    if (!scan.getExclusive())
      return apply(e, body, scan.getNeutral(), rowsAt(e, inputs, i), types);
    return e.choose(
        i.eq(0), [&] { return conform(e, scan.getNeutral(), types); },
        [&] { return rowsAt(e, inputs, i - 1); });
  });
  Values state = e.loopWhile(
      concatenate(Values{e.index(1)}, start), [&](Values now) { return e(now.front()) < length; },
      [&](Values now) {
        Scalar distance = e(now.front());
        ValueRange rows = ValueRange(now).drop_front();
        return concatenate(
            Values{distance * 2}, mapRows(e, rows, length, [&](Scalar i, TypeRange types) {
              Values own = rowsAt(e, rows, i);
              return e.choose(
                  i >= distance,
                  [&] { return apply(e, body, rowsAt(e, rows, i - distance), own, types); },
                  [&] { return own; });
            }));
      });
  Values results;
  for (auto [scanned, input] : llvm::zip(ValueRange(state).drop_front(), scan.getInputs())) {
    auto type = cast<ShapedType>(input.getType());
    // The length comes from outside the loop, where a map around the scan can find it. With no
    // rows, only the input knows how long they would be.
    Values sizes = {length};
    for (int64_t dimension = 1; dimension < type.getRank(); ++dimension)
      sizes.push_back(
          e.select(e(length).eq(0), e.dim(input, dimension), e.dim(scanned, dimension)));
    results.push_back(
        tabulate(e, type, sizes, [&](const Values &at) { return elementAt(e, scanned, at); }));
  }
  return results;
}
