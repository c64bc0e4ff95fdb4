// A reduction on a GPU, in one kernel.
//
// Each subgroup folds a consecutive stretch of tiles, and each block writes one partial result. The
// block that finishes last combines the partials in order. The grouping depends only on the size
// and the device, so floats give the same bits on every run.
#include "Conversion/NestsToKernels/Gpu/Grids.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

/// Lane 0 gets the combination of this subgroup's whole tiles.
static Values foldTiles(ThreadBlock &block, const Stretches &stretches) {
  Emitter &e = block.e;
  const Operator &combine = stretches.loop.combine;
  auto pair = [&](const Values &left, const Values &right) { return combine(e, left, right); };
  auto acrossLanes = [&](Values mine) {
    return block.reduceSubgroup(combine, std::move(mine), block.subgroupSize);
  };

  Values sum = stretches.foldWhole(block, combine.neutral(), [&](Tile tile, const Values &before) {
    SmallVector<Values> rounds;
    for (ArrayRef<Values> run : tile.begin()) {
      Values mine = combineAsTree(run, pair);
      // Lanes take turns along the array, so they must meet in each round to keep the order.
      if (!combine.isCommutative())
        mine = acrossLanes(mine);
      if (!combine.isCommutative() && combine.mayFail())
        mine = block.broadcast(mine, 0);
      rounds.push_back(mine);
    }
    tile.finishAll();
    return combine(e, before, combineAsTree(rounds, pair));
  });
  return combine.isCommutative() ? acrossLanes(sum) : sum;
}

/// Publishes thread 0's `partial`, and tells all threads whether every block has now done so.
static Scalar arrive(ThreadBlock &block, ValueRange partial, ValueRange partials, Value arrivals,
                     Scalar blocks) {
  Emitter &e = block.e;
  Value isLast = block.share(e.getI1Type(), 1).front();
  e.when(block.thread.eq(0), [&] {
    e.storeEach(partial, partials, block.id);
    e.make<FenceOp>(Scope::Device);
    Value one = e.constant(1, e.getI32Type());
    Scalar earlier =
        e.fold<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, one, arrivals, Values{e.index(0)});
    e.make<FenceOp>(Scope::Device);
    e.store(earlier.unsignedTo(e.getIndexType()).eq(blocks - 1), isLast, 0);
  });
  block.barrier();
  return e.load(isLast, 0);
}

void sarek::scheduleGpuReduce(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  const Target &target = launcher.target;
  const Operator &combine = loop.combine;
  constexpr unsigned threads = Stretches::threads;

  TileShape shape = TileShape::forLoop(loop, target, GpuTuning::pointsPerThread);
  // Longer runs mean fewer meetings of the lanes.
  if (!combine.isCommutative() && loop.outputs.empty()) {
    unsigned run = std::min(shape.pointsPerThread(), 8U);
    shape = {run, shape.pointsPerThread() / run};
  }
  Stretches stretches(launcher, loop, shape);
  Scalar blocks = stretches.blocks.max(1);
  Values partials = launcher.allocate(combine.types(), blocks);
  Value arrivals = launcher.allocateZeros(e.getI32Type(), 1);

  launcher.as("a tree reduction, which the last block finishes").grid(blocks, threads, [&] {
    ThreadBlock block(e, target, threads);
    Values ofSubgroup = stretches.choose(
        block, [&] { return foldTiles(block, stretches); },
        [&](Tile tile) {
          Values mine = tile.begin().front().front();
          tile.finishAll();
          return block.reduceSubgroup(combine, mine, block.subgroupSize);
        });
    Values partial = block.reduceAcrossSubgroups(combine, ofSubgroup);
    e.when(arrive(block, partial, partials, arrivals, blocks), [&] {
      Values total = block.reduceBuffers(combine, partials, blocks);
      e.when(block.thread.eq(0), [&] { loop.storeTotals(e, total); });
    });
  });
}
