#include "Dialect/Builder/Nests.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/IR/Body.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

FusedOp sarek::emitFused(Emitter &e, ValueRange sizes, TypeRange results,
                         function_ref<Values(Values)> body) {
  auto fused = e.make<FusedOp>(results, sizes);
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&fused.getRegion(), {}, sizes.getTypes(),
                               SmallVector<Location>(sizes.size(), e.getLoc()));
  e.make<YieldOp>(body(concatenate(block->getArguments())));
  return fused;
}

Value sarek::tabulate(Emitter &e, Type array, ValueRange sizes,
                      function_ref<Value(Values)> element) {
  if (sizes.empty())
    return e.make<tensor::FromElementsOp>(array, element({}));
  return emitFused(e, sizes, array, [&](const Values &at) { return Values{element(at)}; })
      .getResult(0);
}

Value sarek::tracedSize(Emitter &e, Value array, unsigned dimension) {
  Size size = Size::of(array, dimension);
  if (size.isConstant())
    return e.index(size.number);
  return size.isDimension() ? e.dim(size.value, size.number) : size.value;
}

Scalar sarek::positionOf(Emitter &e, ValueRange at, ValueRange sizes) {
  Scalar position = e.index(0);
  for (auto [index, size] : llvm::zip_equal(at, sizes))
    position = position * size + index;
  return position;
}

Values sarek::delinearize(Emitter &e, Scalar number, ValueRange sizes) {
  Values indices(sizes.size());
  for (size_t dimension = sizes.size() - 1; dimension > 0; --dimension) {
    Scalar rest = number.floorDiv(sizes[dimension]);
    indices[dimension] = number - rest * sizes[dimension];
    number = rest;
  }
  indices.front() = number;
  return indices;
}

Value sarek::elementAt(Emitter &e, Value array, ValueRange indices) {
  return e.make<tensor::ExtractOp>(array, indices);
}

Value sarek::reorder(Emitter &e, Value array, Value order) {
  return tabulate(e, array.getType(), e.dims(array), [&](Values at) {
    at.front() = elementAt(e, order, at.front());
    return elementAt(e, array, at);
  });
}

Value sarek::rowAt(Emitter &e, Value array, ValueRange outer) {
  Type row = rowType(array.getType(), outer.size());
  if (!isArray(row))
    return elementAt(e, array, outer);
  Values sizes = e.dims(array);
  return tabulate(e, row, ValueRange(sizes).drop_front(outer.size()), [&](const Values &inner) {
    return elementAt(e, array, concatenate(outer, inner));
  });
}

Values sarek::rowsAt(Emitter &e, ValueRange arrays, ValueRange outer) {
  Values rows;
  for (Value array : arrays)
    rows.push_back(rowAt(e, array, outer));
  return rows;
}

Value sarek::commonLength(Emitter &e, ValueRange arrays) {
  Value length = e.dim(arrays.front(), 0);
  for (Value other : arrays.drop_front())
    if (other != arrays.front())
      assertSameLength(e, length, e.dim(other, 0));
  return length;
}

Values sarek::moveBody(Emitter &e, Block &body, ValueRange arguments) {
  for (auto [argument, value] :
       llvm::zip_equal(body.getArguments(), conform(e, arguments, body.getArgumentTypes())))
    argument.replaceAllUsesWith(value);
  e.getInsertionBlock()->getOperations().splice(e.getInsertionPoint(), body.getOperations(),
                                                body.begin(), std::prev(body.end()));
  return concatenate(body.getTerminator()->getOperands());
}

Value sarek::conform(Emitter &e, Value value, Type type) {
  if (value.getType() == type)
    return value;
  assertFitsType(e, e.dims(value), cast<ShapedType>(type));
  return e.make<tensor::CastOp>(type, value);
}

Values sarek::conform(Emitter &e, ValueRange values, TypeRange types) {
  Values conformed;
  for (auto [value, type] : llvm::zip_equal(values, types))
    conformed.push_back(conform(e, value, type));
  return conformed;
}
