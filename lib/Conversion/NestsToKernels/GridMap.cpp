#include "Conversion/NestsToKernels/GridMap.h"

#include "Conversion/NestsToKernels/Rows.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

GridMap::GridMap(FusedOp loop, ValueRange destinations)
    : loop(loop), sizes(loop.getSizes()), rowDimension(sizes.size() - 2) {
  for (Operation *op : opsBefore(loop.getBody()->getTerminator())) {
    auto store = dyn_cast<memref::StoreOp>(op);
    if (store && llvm::is_contained(destinations, store.getMemref())) {
      outputs.push_back(store.getMemref());
      body.results.push_back(store.getValue());
    } else {
      body.ops.push_back(op);
    }
  }
  if (!body.isRepeatable())
    return;

  constexpr unsigned mostBytes = 24;
  Variation variation(loop, loop.getIndices());
  size_t last = sizes.size() - 1;
  for (size_t dimension = last; dimension-- > 0 && !isTransposed();) {
    Values reads;
    for (Operation *op : body.ops)
      if (variation.readsAlong(op, 1U << dimension, 1U << last))
        llvm::append_range(reads, op->getResults());
    if (reads.empty())
      continue;
    Slice slice(opsBefore(reads.back().getDefiningOp()->getNextNode()), reads, mayFail);
    if (slice.bytes() <= mostBytes) {
      transposed = slice;
      rowDimension = dimension;
    }
  }
}

Values GridMap::tileCounts(Emitter &e, Term height, Term width) const {
  Values counts = sizes;
  counts[rowDimension] = rows(e).ceilDiv(height);
  counts.back() = columns(e).ceilDiv(width);
  return counts;
}

Values GridMap::cornerOf(Emitter &e, Scalar number, ValueRange counts, Term height,
                         Term width) const {
  Values corner = delinearize(e, number, counts);
  corner[rowDimension] = e(corner[rowDimension]) * height;
  corner.back() = e(corner.back()) * width;
  return corner;
}

Values GridMap::moved(Emitter &e, ValueRange point, Term down, Term across) const {
  Values other = point;
  other[rowDimension] = e(point[rowDimension]) + down;
  other.back() = e(point.back()) + across;
  return other;
}

IRMapping GridMap::at(ValueRange point, ValueRange known) const {
  IRMapping mapping;
  mapping.map(loop->getRegion(0).getArguments(), point);
  mapping.map(transposed.results, known);
  return mapping;
}

void sarek::scheduleGridMap(Launcher &launcher, FusedOp loop, ValueRange outputs) {
  auto oneThreadEach = [&] { scheduleThreads(launcher, loop); };
  // A point that loops has work enough for a thread.
  if (Cost(*loop.getBody()).hasLoop || loop.getSizes().size() > Variation::mostIndices)
    return oneThreadEach();
  (launcher.target.isGpu() ? scheduleGpuGridMap
                           : scheduleCpuGridMap)(launcher, GridMap(loop, outputs), oneThreadEach);
}

Value sarek::asOneRow(Emitter &e, Value buffer, Value size) {
  auto row =
      MemRefType::get(ShapedType::kDynamic, cast<MemRefType>(buffer.getType()).getElementType());
  return e.make<memref::ReinterpretCastOp>(row, buffer, e.getIndexAttr(0),
                                           ArrayRef<OpFoldResult>(size),
                                           ArrayRef<OpFoldResult>(e.getIndexAttr(1)));
}
