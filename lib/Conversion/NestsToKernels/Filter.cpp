#include "Conversion/NestsToKernels/Filter.h"

#include "Conversion/NestsToKernels/Emits.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/IR/Marks.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

SmallVector<Type> Filter::types() const {
  return llvm::map_to_vector(into, [](Value buffer) { return getElementTypeOrSelf(buffer); });
}

unsigned Filters::bytes() const {
  unsigned sum = 0;
  for (const Filter &filter : all)
    for (Type type : filter.types())
      sum += scalarBytes(type);
  return std::max(sum, 1U);
}

/// Erases all that depends on `prefix`, and adds what the point offers to `offered`.
static Filter takeOut(Emitter &e, PrefixOp prefix, Values &offered) {
  Filter filter = {.first = offered.size()};
  offered.push_back(e(prefix.getInputs().front()).unsignedTo(e.getI32Type()));
  auto dependents = llvm::to_vector(opsDependingOn(prefix));
  llvm::sort(dependents, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *op : dependents) {
    auto emit = dyn_cast<EmitOp>(op);
    if (emit && opsNeededFor(emit.getAt(), prefix->getBlock()).contains(prefix)) {
      llvm::append_range(filter.into, emit.getInto());
      llvm::append_range(offered, emit.getInputs());
    } else if (emit) {
      llvm::append_range(filter.counts, emit.getInto());
    }
  }
  for (Operation *op : llvm::reverse(dependents))
    op->erase();
  return filter;
}

/// Makes `offered` the contribution of each point, and zeros that of points past the end. No
/// schedule here combines them, so the operator is a formality.
static void contribute(Emitter &e, FusedOp loop, const Values &offered) {
  TypeRange types(ValueRange{offered});
  Values zeros = Emitter(loop).zeros(types);
  auto total = e.make<TotalOp>(types, loop.getIndices().front(), offered, zeros, false);
  e.createBlock(&total.getRegion());
  e.make<YieldOp>(zeros);
}

bool sarek::tryFilter(Launcher &launcher, FusedOp loop, ValueRange destinations) {
  // More arrays would not fit the shared memory of a block.
  const uint64_t mostArrays = std::min<uint64_t>(launcher.target.sharedBytes >> 11, 24);
  size_t arrays = 0;
  for (auto emit : loop.getOps<EmitOp>()) {
    if (emit.hasOperator())
      return false;
    arrays += emit.getInto().size();
  }
  // It is a subgroup that packs.
  bool canPack = !launcher.target.isGpu() || launcher.target.subgroupSize > 1;
  auto prefixes = llvm::to_vector(loop.getOps<PrefixOp>());
  if (prefixes.empty() || arrays > mostArrays || !canPack ||
      !llvm::all_of(prefixes, [](PrefixOp prefix) { return prefix->hasAttr(countsKeptName); }))
    return false;

  Emitter e(loop.getBody()->getTerminator());
  SmallVector<Filter> filters;
  Values offered;
  Operator add;
  Block counting;
  for (PrefixOp prefix : prefixes) {
    filters.push_back(takeOut(e, prefix, offered));
    add.append(*prefix.getBody(), prefix.getNeutral(), /*commutative=*/true);
    prefix->moveBefore(&counting, counting.end());
  }
  contribute(e, loop, offered);
  emitsToStores(launcher, loop);

  FlatLoop flat(loop, destinations);
  (launcher.target.isGpu() ? scheduleGpuFilter : scheduleCpuFilter)(launcher, {flat, filters, add});
  return true;
}
