// A map on a GPU: one block for each tile.
#include "Conversion/NestsToKernels/Gpu/Grids.h"
#include "Conversion/NestsToKernels/Schedules.h"

using namespace mlir;
using namespace sarek;

void sarek::scheduleGpuMap(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  constexpr unsigned threads = GpuTuning::threads;
  TileShape shape = TileShape::forLoop(loop, launcher.target, GpuTuning::pointsPerThread);
  shape.rounds = std::min(shape.rounds, std::max(GpuTuning::mapPointsPerThread / shape.run, 1U));
  TileGrid grid(e, loop, shape, threads);

  launcher.as("a map, a tile to a block").grid(grid.blocks, threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    grid.withTile(block, [](Tile tile) {
      tile.begin();
      tile.finishAll();
      return Values();
    });
  });
}
