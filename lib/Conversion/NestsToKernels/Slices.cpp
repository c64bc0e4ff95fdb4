#include "Conversion/NestsToKernels/Slices.h"

#include "Dialect/Analysis/Uses.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

Variation::Variation(Operation *loop, ValueRange indices) {
  for (auto [number, index] : llvm::enumerate(indices))
    bits[index] = 1U << number;
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == loop)
      return;
    unsigned varies = of(op);
    for (Value result : op->getResults())
      bits[result] = varies;
    for (Region &region : op->getRegions())
      for (Value argument : region.getArguments())
        bits.try_emplace(argument, varies);
  });
}

unsigned Variation::of(Operation *op) const {
  unsigned varies = 0;
  for (Value value : valuesUsedBy(op))
    varies |= of(value);
  return varies;
}

/// Of `i * n + j`, only `j`.
unsigned Variation::unscaledIn(Value position, unsigned steps) const {
  Operation *op = position.getDefiningOp();
  if (steps > 0 && isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return unscaledIn(op->getOperand(0), steps - 1) | unscaledIn(op->getOperand(1), steps - 1);
  return isa_and_present<arith::MulIOp, memref::LoadOp>(op) ? 0 : of(position);
}

bool Variation::readsAlong(Operation *op, unsigned near, unsigned far) const {
  bool found = false;
  op->walk([&](memref::LoadOp load) {
    // The fields of a record are reached through a last index that is constant.
    ValueRange indices = load.getIndices();
    while (!indices.empty() && getConstantIntValue(indices.back()))
      indices = indices.drop_back();
    found |= !indices.empty() && (unscaledIn(indices.back()) & (near | far)) == near &&
             (of(load.getResult()) & far) != 0;
  });
  return found;
}

Slice::Slice(ArrayRef<Operation *> candidates, ValueRange results,
             function_ref<bool(Operation *)> isKept)
    : results(results) {
  DenseSet<Value> needed(llvm::from_range, results);
  for (Operation *op : llvm::reverse(candidates))
    if ((isKept && isKept(op)) ||
        llvm::any_of(op->getResults(), [&](Value result) { return needed.contains(result); })) {
      ops.push_back(op);
      needed.insert_range(valuesUsedBy(op));
    }
  std::ranges::reverse(ops);
}

Slice Slice::guarded(ArrayRef<Operation *> candidates, ValueRange results,
                     function_ref<bool(Operation *)> isKept) {
  Slice bare(candidates, results, isKept);
  if (bare.ops.empty())
    return bare;
  return {ArrayRef(candidates.begin(), llvm::find(candidates, bare.ops.back()) + 1), results,
          [&](Operation *op) { return isKept(op) || mayFail(op); }};
}

Values Slice::emit(Emitter &e, IRMapping &mapping) const {
  for (Operation *op : ops)
    if (op->getNumResults() == 0 || !mapping.contains(op->getResult(0)))
      e.clone(*op, mapping);
  return llvm::map_to_vector(results, [&](Value value) { return mapping.lookupOrDefault(value); });
}

unsigned Slice::bytes() const {
  unsigned sum = 0;
  for (Type type : types())
    sum += scalarBytes(type);
  return sum;
}

Cost Slice::cost() const {
  Cost all;
  for (Operation *op : ops)
    all.add(op);
  return all;
}

bool Slice::isRepeatable() const {
  bool repeatable = true;
  for (Operation *root : ops)
    root->walk([&](Operation *op) {
      repeatable &=
          op->getNumRegions() != 0 || isa<memref::LoadOp, AssertOp>(op) || isMemoryEffectFree(op);
    });
  return repeatable;
}

SmallVector<Operation *> sarek::opsBefore(Operation *end) {
  return llvm::to_vector(
      llvm::make_pointer_range(llvm::make_range(end->getBlock()->begin(), end->getIterator())));
}

Cost sarek::costOf(Operation *op) {
  Cost cost;
  cost.add(op);
  return cost;
}
