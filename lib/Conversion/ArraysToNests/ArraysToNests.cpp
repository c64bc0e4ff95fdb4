#include "Conversion/ArraysToNests/ArraysToNests.h"

#include "Conversion/ArraysToNests/CombineRows.h"
#include "Conversion/ArraysToNests/MovesToNests.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static FusedOp lower(Emitter &e, MapOp map) {
  Value length = commonLength(e, map.getInputs());
  for (Type result : map.getResultTypes())
    assertFitsType(e, length, cast<ShapedType>(result));
  return emitFused(e, length, map.getResultTypes(), [&](const Values &index) {
    return moveBody(e, *map.getBody(), rowsAt(e, map.getInputs(), index));
  });
}

template <typename CollectiveOp, typename ArrayOp>
static Values lowerCombining(Emitter &e, ArrayOp op, bool flag) {
  Value length = commonLength(e, op.getInputs());
  if (combinesArrays(op))
    return combineRows(e, op, length);
  TypeRange types(op.getNeutral());
  return emitFused(e, length, op.getResultTypes(),
                   [&](Values index) {
                     Values rows = conform(e, rowsAt(e, op.getInputs(), index), types);
                     auto collective =
                         e.make<CollectiveOp>(types, index.front(), rows, op.getNeutral(), flag);
                     collective.getRegion().takeBody(op.getRegion());
                     return concatenate(collective.getResults());
                   })
      .getResults();
}

static Values lower(Emitter &e, ReduceOp reduce) {
  return lowerCombining<TotalOp>(e, reduce, reduce.getCommutative());
}

static Values lower(Emitter &e, ScanOp scan) {
  return lowerCombining<PrefixOp>(e, scan, scan.getExclusive());
}

static FusedOp lower(Emitter &e, IotaOp iota) {
  assertNotNegative(e, iota.getSize());
  assertFitsType(e, iota.getSize(), iota.getType());
  return emitFused(e, iota.getSize(), iota.getType(), [&](Values index) {
    return Values{e(index.front()).signedTo(iota.getType().getElementType())};
  });
}

static FusedOp lower(Emitter &e, ReplicateOp replicate) {
  assertNotNegative(e, replicate.getSize());
  Value value = replicate.getValue();
  bool isRow = isArray(value.getType());
  Values sizes = concatenate(Values{replicate.getSize()}, isRow ? e.dims(value) : Values());
  return emitFused(e, sizes, replicate.getType(), [&](const Values &at) {
    return Values{isRow ? elementAt(e, value, ValueRange(at).drop_front()) : value};
  });
}

void sarek::arraysToNests(ModuleOp module) {
  module.walk([](Operation *op) {
    Emitter e(op);
    auto replaceBy = [&](auto results) {
      op->replaceAllUsesWith(results);
      op->erase();
    };
    TypeSwitch<Operation *>(op)
        .Case<MapOp, ReduceOp, ScanOp, IotaOp, ReplicateOp>(
            [&](auto array) { replaceBy(lower(e, array)); })
        .Case<FilterOp, ScatterOp, HistOp, StreamOp>(
            [&](auto move) { replaceBy(lowerMove(e, move)); });
  });
}
