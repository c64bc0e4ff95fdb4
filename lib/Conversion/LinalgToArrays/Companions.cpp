#include "Conversion/LinalgToArrays/Companions.h"

#include "Conversion/LinalgToArrays/StructuredOp.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// `affine.apply`, whose map has one result, `affine.min` or `affine.max`.
static Value convertAffine(Emitter &e, Operation *op, AffineMap map) {
  ValueRange dims = op->getOperands().take_front(map.getNumDims());
  ValueRange symbols = op->getOperands().drop_front(map.getNumDims());
  Scalar best = emitAffine(e, map.getResult(0), dims, symbols);
  for (AffineExpr result : map.getResults().drop_front()) {
    Scalar other = emitAffine(e, result, dims, symbols);
    best = isa<affine::AffineMinOp>(op) ? best.min(other) : best.max(other);
  }
  return best;
}

/// Each binary op of `index` is the op of `arith` whose name has an `i` more.
static Value convertBinary(Emitter &e, Operation *op) {
  StringAttr name = e.getStringAttr("arith." + op->getName().stripDialect() + "i");
  return e.create(e.getLoc(), name, op->getOperands(), op->getResultTypes())->getResult(0);
}

static Value convertComparison(Emitter &e, index::CmpOp compare) {
  return e.make<arith::CmpIOp>(*arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred())),
                               compare.getLhs(), compare.getRhs());
}

/// The shapes in between have no static size, so that every size is checked as the program runs.
static Value convertReshape(Emitter &e, tensor::ReshapeOp reshape) {
  auto result = cast<RankedTensorType>(reshape.getType());
  auto ofRank = [&](int64_t rank) {
    return result.clone(SmallVector<int64_t>(rank, ShapedType::kDynamic));
  };
  auto oneGroup = [](int64_t rank) {
    return SmallVector<ReassociationIndices>{llvm::to_vector<2>(llvm::seq(rank))};
  };
  SmallVector<ReassociationIndices> noGroups;
  RankedTensorType single = result.clone({1});

  Value flat = reshape.getSource();
  if (int64_t rank = cast<ShapedType>(flat.getType()).getRank())
    flat = e.make<tensor::CollapseShapeOp>(flat, oneGroup(rank));
  else
    flat = e.make<tensor::ExpandShapeOp>(single, flat, noGroups);
  flat = e.make<tensor::CastOp>(ofRank(1), flat);

  int64_t rank = result.getRank();
  if (rank == 0)
    return e.make<tensor::CollapseShapeOp>(result, e.make<tensor::CastOp>(single, flat), noGroups);
  SmallVector<OpFoldResult> sizes;
  for (int64_t dimension : llvm::seq(rank)) {
    Value size = e.make<tensor::ExtractOp>(reshape.getShape(), Values{e.index(dimension)});
    sizes.push_back(Value(e(size).signedTo(e.getIndexType())));
  }
  return e.make<tensor::CastOp>(
      result, e.make<tensor::ExpandShapeOp>(ofRank(rank), flat, oneGroup(rank), sizes));
}

/// Unlike that of `arith`, this cast may also change which sizes are static.
static Value convertBitcast(Emitter &e, tensor::BitcastOp bitcast) {
  Type element = bitcast.getType().getElementType();
  Value source = bitcast.getSource();
  Type sameShape = cast<ShapedType>(source.getType()).clone(element);
  return e.make<tensor::CastOp>(bitcast.getType(), e.make<arith::BitcastOp>(sameShape, source));
}

/// Front ends keep weights in `dense_resource` blobs.
static LogicalResult inlineResource(arith::ConstantOp constant) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(constant.getValue());
  if (!resource || !isScalar(resource.getElementType()))
    return success();
  ShapedType type = resource.getType();
  ArrayRef<char> bytes = resource.getData();
  size_t expected = type.getNumElements() * scalarBytes(type.getElementType());
  if (bytes.size() != expected)
    return constant.emitError() << "the resource '" << resource.getRawHandle().getKey() << "' has "
                                << bytes.size() << " bytes, but " << type << " takes " << expected;
  if (type.getElementType().isInteger(1))
    constant.setValueAttr(DenseElementsAttr::get(type, ArrayRef(SmallVector<bool>(bytes))));
  else
    constant.setValueAttr(DenseElementsAttr::getFromRawBuffer(type, bytes));
  return success();
}

void sarek::registerCompanionDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, index::IndexDialect>();
}

bool sarek::isCompanion(Operation *op) {
  if (!isa_and_present<index::IndexDialect>(op->getDialect()) &&
      !isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp, tensor::ReshapeOp,
           tensor::BitcastOp>(op))
    return false;
  auto isInLanguage = [](Type type) { return isScalar(type) || isArray(type); };
  return llvm::all_of(op->getOperandTypes(), isInLanguage) &&
         llvm::all_of(op->getResultTypes(), isInLanguage);
}

LogicalResult sarek::convertCompanion(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return inlineResource(constant);
  if (!isCompanion(op))
    return success();
  Emitter e(op);
  Value result = op->getResult(0);
  Type type = result.getType();
  result.replaceAllUsesWith(
      TypeSwitch<Operation *, Value>(op)
          .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
              [&](auto affine) { return convertAffine(e, affine, affine.getMap()); })
          .Case([&](tensor::ReshapeOp reshape) { return convertReshape(e, reshape); })
          .Case([&](tensor::BitcastOp bitcast) { return convertBitcast(e, bitcast); })
          .Case<index::ConstantOp, index::BoolConstantOp>(
              [&](auto constant) { return e.make<arith::ConstantOp>(constant.getValueAttr()); })
          .Case([&](index::SizeOfOp) { return e.index(64); })
          .Case([&](index::CastSOp cast) { return e(cast.getInput()).signedTo(type); })
          .Case([&](index::CastUOp cast) { return e(cast.getInput()).unsignedTo(type); })
          .Case([&](index::CmpOp compare) { return convertComparison(e, compare); })
          .Default([&](Operation *binary) { return convertBinary(e, binary); }));
  op->erase();
  return success();
}
