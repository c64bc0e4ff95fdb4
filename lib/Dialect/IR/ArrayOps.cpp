#include "Sarek/IR/ArrayOps.h"

#include "Dialect/IR/Body.h"

using namespace mlir;
using namespace sarek;

/// Checks that `arrays` can be walked together along their outer dimension.
static LogicalResult verifyWalkable(Operation *op, TypeRange arrays) {
  if (arrays.empty())
    return op->emitOpError("expected at least one input");
  int64_t length = ShapedType::kDynamic;
  for (Type type : arrays) {
    auto array = dyn_cast<RankedTensorType>(type);
    if (!array || array.getRank() == 0)
      return op->emitOpError() << "expected a tensor of rank 1 or more, but got " << type;
    if (array.isDynamicDim(0))
      continue;
    if (ShapedType::isStatic(length) && length != array.getDimSize(0))
      return op->emitOpError() << "expected arrays of one length, but got lengths " << length
                               << " and " << array.getDimSize(0);
    length = array.getDimSize(0);
  }
  return success();
}

static SmallVector<Type> rowTypes(TypeRange arrays) {
  return llvm::map_to_vector(arrays, [](Type array) { return rowType(array); });
}

/// The rules that `reduce` and `scan` share.
static LogicalResult verifyCombining(Operation *op, TypeRange inputs, TypeRange neutral,
                                     TypeRange results) {
  if (failed(verifyWalkable(op, inputs)))
    return failure();
  SmallVector<Type> rows = rowTypes(inputs);
  if (rows.size() != neutral.size() || !llvm::all_of_zip(rows, neutral, areCompatible))
    return op->emitOpError() << "expected neutral values of types (" << rows << "), but got ("
                             << neutral << ")";
  if (op->getResultTypes() != results)
    return op->emitOpError() << "expected results of types (" << results << ")";
  return verifyOperator(op, neutral);
}

LogicalResult MapOp::verifyRegions() {
  if (getInputs().empty() || getResults().empty())
    return emitOpError("expected at least one input and one result");
  SmallVector<Type> arrays(getOperandTypes());
  llvm::append_range(arrays, getResultTypes());
  if (failed(verifyWalkable(*this, arrays)))
    return failure();
  return verifyBody(*this, rowTypes(getOperandTypes()), rowTypes(getResultTypes()));
}

LogicalResult ReduceOp::verifyRegions() {
  TypeRange neutral(getNeutral());
  return verifyCombining(*this, getInputs().getTypes(), neutral, neutral);
}

LogicalResult ScanOp::verifyRegions() {
  TypeRange inputs(getInputs());
  return verifyCombining(*this, inputs, getNeutral().getTypes(), inputs);
}

LogicalResult IotaOp::verify() {
  if (getType().getRank() != 1 || !getType().getElementType().isIntOrIndex())
    return emitOpError() << "expected a rank-1 tensor of integers, but got " << getType();
  return success();
}

LogicalResult ReplicateOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                            Adaptor adaptor, SmallVectorImpl<Type> &types) {
  Type element = adaptor.getValue().getType();
  SmallVector<int64_t> shape = {ShapedType::kDynamic};
  if (auto row = dyn_cast<RankedTensorType>(element)) {
    llvm::append_range(shape, row.getShape());
    element = row.getElementType();
  }
  if (!isElement(element))
    return emitOptionalError(loc, "'sarek.replicate' expected a scalar, an aggregate or a ranked ",
                             "tensor of them, but got ", adaptor.getValue().getType());
  types.push_back(RankedTensorType::get(shape, element));
  return success();
}

LogicalResult YieldOp::verify() {
  if (!isa_and_present<SarekDialect>((*this)->getParentOp()->getDialect()) ||
      (*this)->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return emitOpError() << "cannot end the body of '" << (*this)->getParentOp()->getName() << "'";
  return success();
}

/// An input that is given twice is walked once. An unused input stays: its length is still checked.
static LogicalResult mergeRepeatedInputs(MapOp map, PatternRewriter &rewriter) {
  Block *body = map.getBody();
  for (unsigned later = 1; later < map.getNumOperands(); ++later)
    for (unsigned first = 0; first < later; ++first) {
      if (map.getOperand(first) != map.getOperand(later) ||
          body->getArgument(first).getType() != body->getArgument(later).getType())
        continue;
      rewriter.replaceAllUsesWith(body->getArgument(later), body->getArgument(first));
      rewriter.modifyOpInPlace(map, [&] {
        map->eraseOperand(later);
        body->eraseArgument(later);
      });
      return success();
    }
  return failure();
}

static LogicalResult dropUnusedResults(MapOp map, PatternRewriter &rewriter) {
  BitVector unused;
  for (Value result : map.getResults())
    unused.push_back(result.use_empty());
  if (unused.none() || unused.all())
    return failure();
  Operation *yield = map.getBody()->getTerminator();
  rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperands(unused); });
  rewriter.eraseOpResults(map, unused);
  return success();
}

static LogicalResult dropIdentity(MapOp map, PatternRewriter &rewriter) {
  Block *body = map.getBody();
  if (map.getNumOperands() != 1 || map.getResultTypes() != map.getOperandTypes() ||
      !llvm::hasSingleElement(*body) || body->front().getOperand(0) != body->getArgument(0))
    return failure();
  rewriter.replaceOp(map, map.getInputs());
  return success();
}

void MapOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(mergeRepeatedInputs).add(dropUnusedResults).add(dropIdentity);
}

static LogicalResult markCommutative(ReduceOp reduce, PatternRewriter &rewriter) {
  if (reduce.getCommutative() || !isCommutative(*reduce.getBody()))
    return failure();
  rewriter.modifyOpInPlace(reduce, [&] { reduce.setCommutative(true); });
  return success();
}

void ReduceOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(markCommutative);
}

#define GET_OP_CLASSES
#include "Sarek/IR/ArrayOps.cpp.inc"

void SarekDialect::addArrayOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/ArrayOps.cpp.inc"
      >();
}
