#include "Dialect/Transforms/CollapseNests.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Lists.h"
#include "Dialect/Transforms/Simplify.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

static Scalar isEmpty(Emitter &e, FusedOp loop) {
  Scalar empty = e.constant(0, e.getI1Type());
  for (Value size : loop.getSizes())
    empty = empty | e(size).eq(0);
  return empty;
}

/// Whether `inner` may leave `loop`, to have no points itself where that has none.
static bool mayLeave(FusedOp inner, FusedOp loop) {
  // A row's sizes are those of the result, even if there are no rows.
  if (llvm::is_contained(inner->getUsers(), loop.getBody()->getTerminator()) &&
      llvm::any_of(inner.getResultTypes(), isArray))
    return false;
  if (llvm::any_of(inner.getResultTypes(), [](Type type) {
        return isArray(type) && !cast<ShapedType>(type).isDynamicDim(0);
      }))
    return false;
  // What a sequential loop starts from is copied for each point anyway, and keeps its size here.
  if (!Cost(*inner.getBody()).hasLoop && isMap(inner) &&
      llvm::any_of(inner->getUsers(), llvm::IsaPred<scf::ForOp, scf::WhileOp>))
    return false;
  // The schedules for a loop that has arrays inside take only maps.
  return loop->getParentOfType<FusedOp>() || isMap(inner) || !Cost(*inner.getBody()).holdsArrays;
}

/// Whatever the body does first and alike at every point is done once, if there is a point at all.
static void hoistFrom(FusedOp loop) {
  Emitter e(loop);
  DenseSet<Value> varying(llvm::from_range, loop.getIndices());
  // An assertion that is alike at every point, yet stays, may be what keeps a later loop in bounds.
  bool isGuarded = false;
  for (Operation &op : llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
    hoistInvariants(&op);
    SetVector<Value> used = valuesUsedBy(&op);
    if (llvm::any_of(used, [&](Value value) { return varying.contains(value); })) {
      varying.insert_range(op.getResults());
    } else if (!llvm::all_of(used, [&](Value value) { return isDefinedOutside(value, loop); })) {
      isGuarded |= isa<AssertOp>(op);
    } else if (auto assertion = dyn_cast<AssertOp>(op)) {
      assertion.getConditionMutable().assign(isEmpty(e, loop) | assertion.getCondition());
      op.moveBefore(loop);
    } else if (auto inner = dyn_cast<FusedOp>(op); inner && !isGuarded && mayLeave(inner, loop)) {
      inner->setOperand(0, e.select(~isEmpty(e, loop), inner.getSizes().front(), 0));
      op.moveBefore(loop);
    }
  }
}

/// The inner loop whose results are all that `loop` yields, if the rest of the body is cheap enough
/// to repeat at each of its points.
static FusedOp perfectInner(FusedOp loop) {
  if (loop.getNumResults() == 0 || !llvm::hasSingleElement(loop.getOps<FusedOp>()) || !isMap(loop))
    return nullptr;
  FusedOp inner = *loop.getOps<FusedOp>().begin();
  Operation *yield = loop.getBody()->getTerminator();
  if (!isMap(inner) ||
      llvm::any_of(loop.getYielded(), [&](Value row) { return row.getDefiningOp() != inner; }) ||
      llvm::any_of(inner->getUsers(), [&](Operation *user) { return user != yield; }) ||
      !llvm::all_of(inner.getSizes(), [&](Value size) { return isDefinedOutside(size, loop); }))
    return nullptr;

  // Lists are best stored element by element, so only a reader that may fuse makes up for the loss.
  if (llvm::none_of(loop->getUsers(), llvm::IsaPred<tensor::ExtractOp, ReshapeOp>) &&
      llvm::none_of(loop.getYielded(), [](Value row) { return listedElements(row).empty(); }))
    return nullptr;

  // With no inner points, a check in the rest would be skipped.
  constexpr unsigned cheapArithmetic = 32;
  Cost rest;
  for (Operation &op : loop.getBody()->without_terminator())
    if (&op != inner)
      rest.add(&op);
  return !rest.hasLoop && !rest.mayFail && !rest.holdsArrays && rest.arithmetic <= cheapArithmetic
             ? inner
             : nullptr;
}

static void collapse(FusedOp loop, FusedOp inner) {
  Block *body = loop.getBody(), *innerBody = inner.getBody();
  Values yields;
  for (Value row : loop.getYielded())
    yields.push_back(inner.getYielded()[cast<OpResult>(row).getResultNumber()]);
  body->getTerminator()->setOperands(yields);

  loop.getSizesMutable().append(inner.getSizes());
  for (BlockArgument index : inner.getIndices())
    index.replaceAllUsesWith(body->addArgument(index.getType(), index.getLoc()));
  body->getOperations().splice(inner->getIterator(), innerBody->getOperations(), innerBody->begin(),
                               std::prev(innerBody->end()));
  inner.erase();
}

void sarek::collapseNests(Operation *root) {
  SmallVector<FusedOp> innerFirst;
  root->walk([&](FusedOp loop) { innerFirst.push_back(loop); });
  for (FusedOp loop : innerFirst) {
    hoistFrom(loop);
    if (FusedOp inner = perfectInner(loop))
      collapse(loop, inner);
  }
}
