#include "Sarek/IR/NestOps.h"

#include "Dialect/IR/Body.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

bool FusedOp::isTotal(unsigned number) {
  return isa_and_present<TotalOp>(getYielded()[number].getDefiningOp());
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
    if (value.getDefiningOp<TotalOp>())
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
  if (!fused || !dimension || static_cast<uint64_t>(*dimension) >= fused.getSizes().size() ||
      fused.isTotal(cast<OpResult>(dim.getSource()).getResultNumber()))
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

LogicalResult TotalOp::verifyRegions() {
  for (Operation *user : (*this)->getUsers())
    if (!isa<YieldOp>(user) || user->getBlock() != (*this)->getBlock())
      return emitOpError("expected its results only to be yielded by the loop");
  return verifyCollective(*this);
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
