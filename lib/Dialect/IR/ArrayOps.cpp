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

static LogicalResult verifyResults(Operation *op, TypeRange expected) {
  if (op->getResultTypes() != expected)
    return op->emitOpError() << "expected results of types (" << expected << ")";
  return success();
}

/// The rules that `reduce`, `scan` and `hist` share.
static LogicalResult verifyCombining(Operation *op, TypeRange inputs, TypeRange neutral,
                                     TypeRange results) {
  if (failed(verifyWalkable(op, inputs)))
    return failure();
  SmallVector<Type> rows = rowTypes(inputs);
  if (rows.size() != neutral.size() || !llvm::all_of_zip(rows, neutral, areCompatible))
    return op->emitOpError() << "expected neutral values of types (" << rows << "), but got ("
                             << neutral << ")";
  return failure(failed(verifyResults(op, results)) || failed(verifyOperator(op, neutral)));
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

static ParseResult parseAnyLengthTypes(OpAsmParser &, ArrayRef<Type> written,
                                       SmallVectorImpl<Type> &types) {
  types = ofAnyLength(written);
  return success();
}

static void printAnyLengthTypes(OpAsmPrinter &, Operation *, TypeRange, TypeRange) {}

/// Types that repeat `written`, and then those after an arrow.
static ParseResult parseFurtherTypes(OpAsmParser &parser, ArrayRef<Type> written,
                                     SmallVectorImpl<Type> &types) {
  types.assign(written.begin(), written.end());
  return parser.parseOptionalArrowTypeList(types);
}

static void printFurtherTypes(OpAsmPrinter &printer, Operation *, TypeRange written,
                              TypeRange types) {
  printer.printOptionalArrowTypeList(types.drop_front(written.size()));
}

LogicalResult FilterOp::verifyRegions() {
  TypeRange inputs(getInputs());
  if (failed(verifyWalkable(*this, inputs)) || failed(verifyResults(*this, ofAnyLength(inputs))))
    return failure();
  return verifyBody(*this, rowTypes(inputs), IntegerType::get(getContext(), 1));
}

/// The rules that `scatter` and `hist` share.
static LogicalResult verifyWrites(Operation *op, TypeRange into, TypeRange at, TypeRange inputs) {
  if (into.empty() || at.empty() || into.size() != inputs.size())
    return op->emitOpError("expected an 'at' array, and one input for each 'into' array");
  for (Type type : at)
    if (auto indices = cast<RankedTensorType>(type);
        indices.getRank() != 1 || !indices.getElementType().isIntOrIndex())
      return op->emitOpError() << "expected 'at' to be rank-1 tensors of integers, but got "
                               << type;
  SmallVector<Type> walked(at);
  llvm::append_range(walked, inputs);
  if (failed(verifyWalkable(op, walked)))
    return failure();
  for (auto [array, input] : llvm::zip(into, inputs)) {
    if (cast<RankedTensorType>(array).getShape().size() < at.size())
      return op->emitOpError() << "cannot index " << array << " with " << at.size() << " indices";
    if (Type row = rowType(array, at.size()); !areCompatible(row, rowType(input)))
      return op->emitOpError() << "expected values of type " << row << ", but got "
                               << rowType(input);
  }
  return verifyResults(op, into);
}

LogicalResult ScatterOp::verify() {
  return verifyWrites(*this, getInto().getTypes(), getAt().getTypes(), getInputs().getTypes());
}

LogicalResult HistOp::verifyRegions() {
  TypeRange into(getInto()), inputs(getInputs());
  if (failed(verifyWrites(*this, into, getAt().getTypes(), inputs)))
    return failure();
  return verifyCombining(*this, inputs, getNeutral().getTypes(), into);
}

LogicalResult SortOp::verify() {
  TypeRange inputs(getInputs());
  if (failed(verifyWalkable(*this, inputs)))
    return failure();
  Type key = rowType(inputs.front());
  if (!isScalar(key))
    return emitOpError() << "expected keys in a rank-1 tensor of scalars, but got "
                         << inputs.front();
  if (getIsUnsigned() && !key.isIntOrIndex())
    return emitOpError() << "expected 'unsigned' keys to be integers, but got " << key;
  return verifyResults(*this, inputs);
}

LogicalResult StreamOp::verifyRegions() {
  TypeRange inputs(getInputs()), init(getInit());
  if (inputs.empty() || getNumResults() < init.size() ||
      TypeRange(getResults()).take_front(init.size()) != init)
    return emitOpError("expected at least one input, and a result for each accumulator");
  TypeRange joined(getJoined());
  SmallVector<Type> walked(inputs);
  llvm::append_range(walked, joined);
  if (failed(verifyWalkable(*this, walked)))
    return failure();
  SmallVector<Type> arguments = ofAnyLength(inputs), yielded(init);
  llvm::append_range(arguments, init);
  llvm::append_range(yielded, ofAnyLength(joined));
  if (failed(verifyBody(*this, arguments, yielded)))
    return failure();
  for (BlockArgument chunk : getBody()->getArguments().take_front(inputs.size()))
    if (!cast<RankedTensorType>(chunk.getType()).isDynamicDim(0))
      return emitOpError() << "expected chunks whose outer size is '?', but got "
                           << chunk.getType();
  return success();
}

static ParseResult parsePermutation(OpAsmParser &parser, DenseI64ArrayAttr &permutation) {
  if (failed(parser.parseOptionalLSquare()))
    return success();
  SmallVector<int64_t> order;
  if (failed(parser.parseOptionalRSquare()) && (parser.parseCommaSeparatedList([&] {
        return parser.parseInteger(order.emplace_back());
      }) || parser.parseRSquare()))
    return failure();
  permutation = parser.getBuilder().getDenseI64ArrayAttr(order);
  return success();
}

static void printPermutation(OpAsmPrinter &printer, Operation *, DenseI64ArrayAttr permutation) {
  if (permutation)
    printer << " [" << permutation.asArrayRef() << ']';
}

static SmallVector<int64_t> orderOf(std::optional<ArrayRef<int64_t>> written, int64_t rank) {
  return written ? llvm::to_vector(*written) : llvm::to_vector(llvm::reverse(llvm::seq(rank)));
}

SmallVector<int64_t> TransposeOp::getOrder() {
  return orderOf(getPermutation(), getType().getRank());
}

LogicalResult TransposeOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                            Adaptor adaptor, SmallVectorImpl<Type> &types) {
  auto input = dyn_cast<RankedTensorType>(adaptor.getInput().getType());
  if (!input)
    return emitOptionalError(loc, "'sarek.transpose' expected a ranked tensor, but got ",
                             adaptor.getInput().getType());
  SmallVector<int64_t> order = orderOf(adaptor.getPermutation(), input.getRank()), sorted = order;
  llvm::sort(sorted);
  if (!llvm::equal(sorted, llvm::seq(input.getRank())))
    return emitOptionalError(loc, "'sarek.transpose' expected a permutation of the ",
                             input.getRank(), " dimensions of its input");
  types.push_back(input.clone(
      llvm::map_to_vector(order, [&](int64_t from) { return input.getDimSize(from); })));
  return success();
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
