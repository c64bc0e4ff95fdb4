#include "Conversion/NestsToKernels/KeepRow.h"

#include "Dialect/Analysis/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sarek;

static constexpr int64_t longestRow = 32;

/// The reads, two or more loops down, of the point's own row of each matrix that is not written.
static llvm::MapVector<Value, SmallVector<memref::LoadOp>> repeatedReads(FusedOp loop) {
  constexpr size_t mostRows = 4;
  llvm::MapVector<Value, SmallVector<memref::LoadOp>> reads;
  loop.walk([&](memref::LoadOp load) {
    unsigned depth = 0;
    for (Operation *op = load->getParentOp(); op != loop; op = op->getParentOp())
      depth += isa<FusedOp, LoopLikeOpInterface>(op);
    Value matrix = load.getMemref();
    if (depth >= 2 && isDefinedOutside(matrix, loop) && !load.getIndices().empty() &&
        llvm::equal(load.getIndices().drop_back(), loop.getIndices()) &&
        (reads.size() < mostRows || reads.contains(matrix)))
      reads[matrix].push_back(load);
  });
  loop.walk([&](memref::StoreOp store) { reads.erase(store.getMemref()); });
  return reads;
}

void sarek::keepRowsIfShort(Emitter &e, FusedOp loop, function_ref<void(FusedOp)> schedule) {
  // The whole row is copied, so it must exist even if the body would not have read it.
  Scalar fits = e.constant(1, e.getI1Type());
  auto reads = repeatedReads(loop);
  if (reads.empty())
    return schedule(loop);
  for (Value matrix : reads.keys()) {
    Values sizes = e.dims(matrix);
    fits = fits & (e(sizes.back()) <= longestRow);
    for (auto [points, rows] : llvm::zip(loop.getSizes(), sizes))
      fits = fits & (e(points) <= rows);
  }

  auto scheduleKeeping = [&] {
    auto keeping = cast<FusedOp>(e.clone(*loop));
    for (auto &[matrix, loads] : repeatedReads(keeping)) {
      Value length = e.dims(matrix).back();
      Emitter inside(&keeping.getBody()->front());
      Value row =
          inside.make<memref::AllocaOp>(MemRefType::get(longestRow, loads.front().getType()));
      inside.loop(0, length, 1, [&](Scalar j) {
        Values at = concatenate(keeping.getIndices(), Values{j});
        inside.store(inside.make<memref::LoadOp>(matrix, at), row, j);
      });
      for (memref::LoadOp load : loads)
        load->setOperands({row, load.getIndices().back()});
    }
    schedule(keeping);
    keeping.erase();
  };
  e.when(fits, scheduleKeeping, [&] { schedule(loop); });
}
