// A scan on a GPU, in one pass over memory.
//
// A block keeps its tile in registers. Each thread scans its runs, shuffles join the runs of a
// subgroup, shared memory joins the subgroups, and look-back joins the blocks.
#include "Conversion/NestsToKernels/Gpu/LookBack.h"
#include "Conversion/NestsToKernels/Schedules.h"

using namespace mlir;
using namespace sarek;

static void scanTile(ThreadBlock &block, const Operator &combine, Value words, Tile tile) {
  Emitter &e = block.e;
  SmallVector<SmallVector<Values>> runs = tile.begin();

  SmallVector<Values> beforeRun;
  Values ofSubgroup = combine.neutral();
  for (SmallVector<Values> &run : runs) {
    for (unsigned i = 1; i < run.size(); ++i)
      run[i] = combine(e, run[i - 1], run[i]);
    Values scanned =
        combine(e, ofSubgroup, block.scanSubgroup(combine, run.back(), block.subgroupSize));
    beforeRun.push_back(block.shiftUp(scanned, ofSubgroup));
    ofSubgroup = block.broadcast(scanned, block.subgroupSize - 1);
  }

  Values beforeSubgroup = prefixOfSubgroup(block, combine, words, ofSubgroup);
  for (auto [round, run] : llvm::enumerate(runs)) {
    SmallVector<Values> prefixes = {combine(e, beforeSubgroup, beforeRun[round])};
    for (const Values &withinRun : run)
      prefixes.push_back(combine(e, prefixes.front(), withinRun));
    tile.finish(round, prefixes);
  }
}

/// The registers that one point holds while its block looks back.
static unsigned registersPerPoint(const FlatLoop &loop) {
  unsigned registers = 0;
  for (TypeRange types : {loop.combine.types(), loop.carriedTypes()})
    for (Type type : types)
      registers += llvm::divideCeil(scalarBytes(type), 4);
  return registers;
}

void sarek::scheduleGpuScan(Launcher &launcher, const FlatLoop &loop) {
  if (!launcher.target.blocksMayWait)
    return scheduleGpuTwoPassScan(launcher, loop);
  constexpr unsigned threads = LookBackGrid::threads;
  LookBackGrid grid(launcher, loop, loop.combine,
                    std::max(GpuTuning::scanRegisters / registersPerPoint(loop), 1U));

  launcher.as("a scan in one pass, with look-back").grid(grid.blocks, threads, [&] {
    ThreadBlock block(launcher.e, launcher.target, threads);
    grid.withTile(block, [&](Tile tile) {
      scanTile(block, loop.combine, grid.words, std::move(tile));
      return Values();
    });
  });
}
