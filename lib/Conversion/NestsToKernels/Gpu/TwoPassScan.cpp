// A scan on a GPU whose blocks may not wait for each other: reduce, then scan.
//
// Each subgroup owns a consecutive stretch of tiles. The first kernel combines each stretch, and
// each block's stretches. In the second, a subgroup combines all that lies before its stretch, and
// then scans it tile by tile with no further barrier. The input is read twice.
#include "Conversion/NestsToKernels/Gpu/Grids.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Sarek/IR/CheckOps.h"

using namespace mlir;
using namespace sarek;

/// Lane 0 gets the combination of `before` and the tile.
static Values reduceTile(ThreadBlock &block, const Operator &combine, Tile tile, Values before) {
  Emitter &e = block.e;
  auto pair = [&](const Values &left, const Values &right) { return combine(e, left, right); };
  for (ArrayRef<Values> run : tile.begin()) {
    Values ofRound = block.reduceSubgroup(combine, combineAsTree(run, pair), block.subgroupSize);
    before = combine(e, before, combine.mayFail() ? block.broadcast(ofRound, 0) : ofRound);
  }
  return before;
}

/// Gives the combination of `before` and the tile.
static Values scanTile(ThreadBlock &block, const Operator &combine, Tile tile, Values before) {
  Emitter &e = block.e;
  SmallVector<SmallVector<Values>> runs = tile.begin();
  for (auto [round, run] : llvm::enumerate(runs)) {
    for (unsigned i = 1; i < run.size(); ++i)
      run[i] = combine(e, run[i - 1], run[i]);
    Values scanned =
        combine(e, before, block.scanSubgroup(combine, run.back(), block.subgroupSize));
    SmallVector<Values> prefixes = {block.shiftUp(scanned, before)};
    for (const Values &withinRun : run)
      prefixes.push_back(combine(e, prefixes.front(), withinRun));
    tile.finish(round, prefixes);
    before = block.broadcast(scanned, block.subgroupSize - 1);
  }
  return before;
}

/// The combination of everything before this subgroup's stretch.
static Values prefixOfStretch(ThreadBlock &block, const Operator &combine, ValueRange ofBlocks,
                              ValueRange ofStretches) {
  Emitter &e = block.e;
  Values shared = block.share(combine.types(), 1);
  Values beforeBlock = block.reduceBuffers(combine, ofBlocks, block.id);
  e.when(block.thread.eq(0), [&] { e.storeEach(beforeBlock, shared, 0); });
  block.barrier();
  Scalar first = block.id * block.subgroups;
  return e.loop(first, first + block.subgroup, 1, e.loadEach(shared, 0),
                [&](Scalar i, const Values &before) {
                  return combine(e, before, e.loadEach(ofStretches, i));
                });
}

void sarek::scheduleGpuTwoPassScan(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  const Operator &combine = loop.combine;
  Stretches stretches(launcher, loop,
                      TileShape::forLoop(loop, launcher.target, GpuTuning::pointsPerThread));
  Values ofBlocks = launcher.allocate(combine.types(), stretches.blocks);
  Values ofStretches = launcher.allocate(combine.types(), stretches.blocks * stretches.subgroups);

  launcher.as("the first pass of a scan").grid(stretches.blocks, Stretches::threads, [&] {
    ThreadBlock block(e, launcher.target, Stretches::threads);
    Values ofStretch =
        stretches.fold(block, combine.neutral(), [&](const Tile &tile, const Values &before) {
          return reduceTile(block, combine, tile, before);
        });
    e.when(block.lane.eq(0), [&] {
      e.storeEach(ofStretch, ofStretches, block.id * block.subgroups + block.subgroup);
    });
    Values ofBlock = block.reduceAcrossSubgroups(combine, ofStretch);
    e.when(block.thread.eq(0), [&] { e.storeEach(ofBlock, ofBlocks, block.id); });
  });

  launcher.as("the second pass of a scan").grid(stretches.blocks, Stretches::threads, [&] {
    // A prefix may be an index, and is not one to trust if the first kernel has failed.
    if (loop.cost.mayStopEarly())
      e.make<PollOp>();
    ThreadBlock block(e, launcher.target, Stretches::threads);
    stretches.fold(block, prefixOfStretch(block, combine, ofBlocks, ofStretches),
                   [&](const Tile &tile, const Values &before) {
                     return scanTile(block, combine, tile, before);
                   });
  });
}
