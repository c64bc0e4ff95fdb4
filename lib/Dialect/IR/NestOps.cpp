#include "Sarek/IR/NestOps.h"

#include "Dialect/IR/Body.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

bool FusedOp::isTotal(unsigned number) {
  return isa_and_present<TotalOp, EmitOp>(getYielded()[number].getDefiningOp());
}

LogicalResult FusedOp::verifyRegions() {
  Block *body = getBody();
  if (getSizes().empty())
    return emitOpError("expected at least one size");
  if (body->empty() || body->back().getNumOperands() != getNumResults())
    return emitOpError("expected the body to yield a value for each result");
  SmallVector<Type> yielded;
  for (auto [value, type] : llvm::zip(body->back().getOperands(), getResultTypes())) {
    auto array = dyn_cast<RankedTensorType>(type);
    if (isa_and_present<TotalOp, EmitOp>(value.getDefiningOp()))
      yielded.push_back(type);
    else if (array && array.getShape().size() >= getSizes().size())
      yielded.push_back(rowType(array, getSizes().size()));
    else
      return emitOpError() << "expected a result of rank " << getSizes().size()
                           << " or more, but got " << type;
  }
  return verifyBody(*this, getOperandTypes(), yielded);
}

static LogicalResult dropUnusedResults(FusedOp fused, PatternRewriter &rewriter) {
  BitVector unused;
  for (Value result : fused.getResults())
    unused.push_back(result.use_empty());
  if (unused.none())
    return failure();
  Operation *yield = fused.getBody()->getTerminator();
  rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperands(unused); });
  rewriter.eraseOpResults(fused, unused);
  return success();
}

static LogicalResult mergeRepeatedResults(FusedOp fused, PatternRewriter &rewriter) {
  DenseMap<std::pair<Value, Type>, Value> first;
  bool changed = false;
  for (auto [value, result] : llvm::zip(fused.getYielded(), fused.getResults())) {
    auto [entry, isNew] = first.try_emplace({value, result.getType()}, result);
    if (isNew || result.use_empty())
      continue;
    rewriter.replaceAllUsesWith(result, entry->second);
    changed = true;
  }
  return success(changed);
}

static LogicalResult foldSizeOfResult(tensor::DimOp dim, PatternRewriter &rewriter) {
  auto fused = dim.getSource().getDefiningOp<FusedOp>();
  std::optional<int64_t> dimension = dim.getConstantIndex();
  if (!fused || !dimension)
    return failure();
  unsigned number = cast<OpResult>(dim.getSource()).getResultNumber();
  if (auto emit = fused.getYielded()[number].getDefiningOp<EmitOp>()) {
    Value into = emit.getInto()[cast<OpResult>(fused.getYielded()[number]).getResultNumber()];
    rewriter.modifyOpInPlace(dim, [&] { dim.getSourceMutable().set(into); });
    return success();
  }
  if (static_cast<uint64_t>(*dimension) >= fused.getSizes().size() || fused.isTotal(number))
    return failure();
  rewriter.replaceOp(dim, fused.getSizes()[*dimension]);
  return success();
}

void FusedOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(dropUnusedResults).add(mergeRepeatedResults).add(foldSizeOfResult);
}

template <typename CollectiveOp>
static LogicalResult verifyCollective(CollectiveOp op) {
  FusedOp loop = op.getParentOp();
  if (loop.getIndices().size() != 1 || op.getIndex() != loop.getIndices().front())
    return op.emitOpError("expected the one index of the loop around it");
  TypeRange types(op.getInputs());
  if (types.empty() || TypeRange(op.getNeutral()) != types || op.getResultTypes() != types)
    return op.emitOpError("expected inputs, neutral values and results of the same types");

  SetVector<Value> used(op.getNeutral().begin(), op.getNeutral().end());
  getUsedValuesDefinedAbove(op.getRegion(), used);
  if (llvm::any_of(used, [&](Value value) { return value.getParentBlock() == loop.getBody(); }))
    return op.emitOpError(
        "expected an operator and neutral values that do not depend on the point");
  return verifyOperator(op, types);
}

LogicalResult PrefixOp::verifyRegions() { return verifyCollective(*this); }

static LogicalResult verifyOnlyYielded(Operation *op) {
  for (Operation *user : op->getUsers())
    if (!isa<YieldOp>(user) || user->getBlock() != op->getBlock())
      return op->emitOpError("expected its results only to be yielded by the loop");
  return success();
}

LogicalResult TotalOp::verifyRegions() {
  return failure(failed(verifyOnlyYielded(*this)) || failed(verifyCollective(*this)));
}

LogicalResult EmitOp::verifyRegions() {
  FusedOp loop = getParentOp();
  if (!llvm::equal(getPoint(), loop.getIndices()))
    return emitOpError("expected the indices of the loop around it");
  TypeRange into(getInto()), inputs(getInputs());
  auto holds = [&](Type array, Type input) {
    return cast<ShapedType>(array).getShape().size() == getAt().size() &&
           cast<ShapedType>(array).getElementType() == input;
  };
  if (getAt().empty() || into.empty() || into.size() != inputs.size() ||
      !llvm::all_of_zip(into, inputs, holds) || getResultTypes() != into)
    return emitOpError("expected an index for each dimension, and an element for each array");
  if (hasOperator() ? getUnique() || TypeRange(getNeutral()) != inputs
                    : !getNeutral().empty() || (!getUnique() && into.size() != 1))
    return emitOpError(
        "expected either 'unique', an operator with its neutral values, or one array");

  SetVector<Value> used(getInto().begin(), getInto().end());
  used.insert_range(getNeutral());
  getUsedValuesDefinedAbove(getRegion(), used);
  if (llvm::any_of(used, [&](Value value) { return value.getParentBlock() == loop.getBody(); }))
    return emitOpError("expected arrays and an operator that do not depend on the point");
  return failure(failed(verifyOnlyYielded(*this)) ||
                 (hasOperator() && failed(verifyOperator(*this, inputs))));
}

/// The components of a collective that its users need, directly or through the operator.
static BitVector neededComponents(Operation *collective) {
  Block &body = collective->getRegion(0).front();
  unsigned count = collective->getNumResults();
  BitVector needed(count);
  SetVector<Value> reached;
  auto need = [&](unsigned component) {
    needed.set(component);
    reached.insert(body.getTerminator()->getOperand(component));
  };
  auto reachOperands = [&](Operation *op) {
    op->walk([&](Operation *inner) { reached.insert_range(inner->getOperands()); });
  };

  for (OpResult result : collective->getResults())
    if (!result.use_empty())
      need(result.getResultNumber());
  for (Operation &op : body.without_terminator())
    if (!isMemoryEffectFree(&op))
      reachOperands(&op);
  for (unsigned next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    if (value.getParentBlock() != &body)
      continue;
    if (auto argument = dyn_cast<BlockArgument>(value))
      need(argument.getArgNumber() % count);
    else
      reachOperands(value.getDefiningOp());
  }
  return needed;
}

template <typename CollectiveOp>
static LogicalResult dropUnusedComponents(CollectiveOp op, PatternRewriter &rewriter) {
  BitVector unused = neededComponents(op).flip();
  if (unused.none() || unused.all())
    return failure();

  Block *body = op.getBody();
  Operation *yield = body->getTerminator();
  rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperands(unused); });
  for (Operation &inner : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (isOpTriviallyDead(&inner))
      rewriter.eraseOp(&inner);
  rewriter.modifyOpInPlace(op, [&] {
    unsigned count = unused.size();
    body->eraseArguments(
        [&](BlockArgument argument) { return unused[argument.getArgNumber() % count]; });
    BitVector operands(op->getNumOperands());
    for (unsigned component : unused.set_bits())
      operands.set(1 + component).set(1 + count + component);
    op->eraseOperands(operands);
  });
  rewriter.eraseOpResults(op, unused);
  return success();
}

static LogicalResult markCommutative(TotalOp total, PatternRewriter &rewriter) {
  if (total.getCommutative() || !isCommutative(*total.getBody()))
    return failure();
  rewriter.modifyOpInPlace(total, [&] { total.setCommutative(true); });
  return success();
}

void PrefixOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(dropUnusedComponents<PrefixOp>);
}

void TotalOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(dropUnusedComponents<TotalOp>).add(markCommutative);
}

static LogicalResult dropUnusedArrays(EmitOp emit, PatternRewriter &rewriter) {
  BitVector unused;
  for (Value result : emit.getResults())
    unused.push_back(result.use_empty());
  if (emit.hasOperator() || unused.none() || unused.all())
    return failure();
  rewriter.modifyOpInPlace(emit, [&] {
    for (int number = unused.find_last(); number >= 0; number = unused.find_prev(number)) {
      emit.getIntoMutable().erase(number);
      emit.getInputsMutable().erase(number);
    }
  });
  rewriter.eraseOpResults(emit, unused);
  return success();
}

void EmitOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(dropUnusedArrays);
}

LogicalResult ReshapeOp::verify() {
  if (getSizes().size() != getType().getShape().size() ||
      getSource().getType().getElementType() != getType().getElementType())
    return emitOpError("expected a size for each dimension, and the same type of element");
  return success();
}

static LogicalResult foldSizeOfReshape(tensor::DimOp dim, PatternRewriter &rewriter) {
  auto reshape = dim.getSource().getDefiningOp<ReshapeOp>();
  std::optional<int64_t> dimension = dim.getConstantIndex();
  if (!reshape || !dimension || static_cast<uint64_t>(*dimension) >= reshape.getSizes().size())
    return failure();
  rewriter.replaceOp(dim, reshape.getSizes()[*dimension]);
  return success();
}

static LogicalResult skipEarlierReshape(ReshapeOp reshape, PatternRewriter &rewriter) {
  Operation *earlier = reshape.getSource().getDefiningOp();
  if (!isa_and_present<ReshapeOp, tensor::CastOp>(earlier))
    return failure();
  rewriter.modifyOpInPlace(reshape,
                           [&] { reshape.getSourceMutable().set(earlier->getOperand(0)); });
  return success();
}

void ReshapeOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
  patterns.add(foldSizeOfReshape).add(skipEarlierReshape);
}

LogicalResult LanesOp::verifyRegions() {
  SmallVector<Type> arguments = {IndexType::get(getContext())}, yielded;
  auto appendElements = [&](ValueRange vectors, SmallVector<Type> &elements) {
    return llvm::all_of(vectors.getTypes(), [&](Type type) {
      elements.push_back(cast<VectorType>(type).getElementType());
      return cast<VectorType>(type).getNumElements() == static_cast<int64_t>(getWidth());
    });
  };
  if (!appendElements(getInputs(), arguments) || !appendElements(getResults(), yielded))
    return emitOpError() << "expected vectors of " << getWidth() << " elements";
  return verifyBody(*this, arguments, yielded);
}

#define GET_OP_CLASSES
#include "Sarek/IR/NestOps.cpp.inc"

void SarekDialect::addNestOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/NestOps.cpp.inc"
      >();
}
