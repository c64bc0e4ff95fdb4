#include "Dialect/Builder/Views.h"

#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

bool sarek::isInBody(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa_and_present<SarekDialect>(op->getDialect()) && !isa<DeriveOp, CustomOp>(op))
      return true;
  return false;
}

Value sarek::addSizes(Emitter &e, Value first, Value second) {
  return e.fold<arith::MinUIOp>(e(first) + second, e.index(INT64_MAX));
}

Value sarek::multiplySizes(Emitter &e, ValueRange sizes) {
  if (sizes.size() <= 1)
    return e.product(sizes);
  Type word = e.getI64Type();
  Scalar count = e(sizes.front()).signedTo(word);
  for (Value size : sizes.drop_front()) {
    auto product = e.make<arith::MulUIExtendedOp>(count, e(size).signedTo(word));
    count = e.select(e(product.getHigh()).eq(0) & (e(product.getLow()) >= 0), product.getLow(),
                     INT64_MAX);
  }
  return count.signedTo(e.getIndexType());
}

Value sarek::countElements(Emitter &e, ValueRange sizes) {
  Value count = e.product(sizes);
  if (sizes.size() > 1)
    assertSameLength(e, count, multiplySizes(e, sizes));
  return count;
}

bool sarek::isElementCount(Value count, Operation *user) {
  auto saturates = [](Value other) {
    if (auto cast = other.getDefiningOp<arith::IndexCastOp>())
      other = cast.getIn();
    auto choice = other.getDefiningOp<arith::SelectOp>();
    return choice && isConstantIntValue(choice.getFalseValue(), INT64_MAX);
  };
  return llvm::any_of(count.getUsers(), [&](Operation *check) {
    return isLengthAssertion(check) && saturates(check->getOperands().back()) &&
           check->getBlock()->findAncestorOpInBlock(*user);
  });
}

Value sarek::emptyArray(Emitter &e, Type array, ValueRange sizes) {
  Type element = getElementTypeOrSelf(array);
  Value empty = tabulate(e, array, sizes, [&](const Values &) {
    return isScalar(element) ? e.constant(0, element) : Value(e.make<ub::PoisonOp>(element));
  });
  empty.getDefiningOp()->setAttr(unspecifiedName, e.getUnitAttr());
  return empty;
}

Values sarek::reshapeIndex(Emitter &e, ValueRange at, ValueRange from, ValueRange to) {
  SizeEqualities equalities;
  size_t shared = 0;
  while (shared + 1 < std::min(from.size(), to.size()) &&
         equalities.areEqual(from.drop_back(shared).back(), to.drop_back(shared).back()))
    ++shared;

  Scalar position = positionOf(e, at.drop_back(shared), from.drop_back(shared));
  Values index = concatenate(to.drop_back(shared), at.take_back(shared));
  for (size_t dimension = to.size() - shared; dimension-- > 1;) {
    index[dimension] = position.mod(to[dimension]);
    position = position.floorDiv(to[dimension]);
  }
  if (!index.empty())
    index.front() = position;
  return index;
}

Value sarek::reshape(Emitter &e, Type array, Value source, ValueRange sizes) {
  Values old = e.dims(source);
  if (!old.empty() && !sizes.empty() && !isInBody(&*e.getInsertionPoint()))
    return e.make<ReshapeOp>(array, source, sizes);
  return tabulate(e, array, sizes, [&](const Values &at) {
    return elementAt(e, source, reshapeIndex(e, at, sizes, old));
  });
}

RankedTensorType sarek::withAnyLength(Type array) {
  auto type = cast<RankedTensorType>(array);
  SmallVector<int64_t> shape(type.getShape());
  shape.front() = ShapedType::kDynamic;
  return type.clone(shape);
}

Value sarek::sliceRows(Emitter &e, Value array, Value first, Value count) {
  Values sizes = e.dims(array);
  sizes.front() = count;
  return tabulate(e, withAnyLength(array.getType()), sizes, [&](Values at) {
    at.front() = e(at.front()) + first;
    return elementAt(e, array, at);
  });
}

Value sarek::overwrite(Emitter &e, Value part, Value whole, ValueRange sizes, bool isUnique,
                       function_ref<Values(Values)> place) {
  if (sizes.empty())
    return e.make<tensor::InsertOp>(elementAt(e, part, {}), whole, place({}));
  auto write = [&](const Values &at) {
    Value element = elementAt(e, part, at);
    return concatenate(
        e.make<EmitOp>(whole.getType(), at, whole, place(at), element, ValueRange(), isUnique)
            .getResults());
  };
  return emitFused(e, sizes, whole.getType(), write).getResult(0);
}

Scalar sarek::isInside(Emitter &e, ValueRange at, ValueRange sizes) {
  Scalar inside = e.constant(1, e.getI1Type());
  for (auto [index, size] : llvm::zip_equal(at, sizes))
    inside = e(index).isBelow(size) & inside;
  return inside;
}

Value sarek::castTo(Emitter &e, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<MemRefType>(type))
    return e.make<memref::CastOp>(type, value);
  return e.make<tensor::CastOp>(type, value);
}
