// A map on a GPU: one block for each tile.
#include "Conversion/NestsToKernels/Gpu/Tile.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

void sarek::scheduleGpuMap(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  constexpr unsigned threads = GpuTuning::threads;
  TileShape shape = TileShape::forLoop(loop, launcher.target, GpuTuning::pointsPerThread);
  shape.rounds = std::min(shape.rounds, std::max(GpuTuning::mapPointsPerThread / shape.run, 1U));
  unsigned tileSize = threads * shape.pointsPerThread();

  Scalar size = e(loop.size);
  Scalar wholeTiles = tileSize == threads ? e.index(0) : size.floorDiv(tileSize);
  Scalar blocks = wholeTiles + (size - wholeTiles * tileSize).ceilDiv(threads);

  launcher.as("a map, a tile to a block").grid(blocks, threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    auto run = [](Tile tile) {
      tile.begin();
      tile.finishAll();
    };
    auto runRemainder = [&] {
      Scalar first = wholeTiles * tileSize + (block.id - wholeTiles) * threads;
      run(Tile::remainder(block, loop, first + block.thread));
    };
    if (tileSize == threads)
      return runRemainder();
    e.when(
        block.id < wholeTiles,
        [&] {
          Scalar first = block.id * tileSize + block.subgroup * (tileSize / block.subgroups);
          run(Tile::whole(block, loop, shape, first));
        },
        runRemainder);
  });
}
