#include "Conversion/NestsToKernels/Gpu/Grids.h"

using namespace mlir;
using namespace sarek;

TileGrid::TileGrid(Emitter &e, const FlatLoop &loop, TileShape shape, unsigned threads)
    : loop(loop), shape(shape), tileSize(threads * shape.pointsPerThread()),
      wholeTiles(tileSize == threads ? e.index(0) : Tile::countWhole(e, loop, tileSize)),
      blocks(wholeTiles + (e(loop.size) - wholeTiles * tileSize).ceilDiv(threads)) {}

Values TileGrid::withTile(ThreadBlock &block, function_ref<Values(Tile)> work) const {
  auto whole = [&] {
    Scalar first = block.id * tileSize + block.subgroup * (tileSize / block.subgroups);
    return work(Tile::whole(block, loop, shape, first));
  };
  auto remainder = [&] {
    Scalar first = wholeTiles * tileSize + (block.id - wholeTiles) * block.threads;
    return work(Tile::remainder(block, loop, first + block.thread));
  };
  return tileSize == block.threads ? remainder()
                                   : block.e.choose(block.id < wholeTiles, whole, remainder);
}

Stretches::Stretches(Launcher &launcher, const FlatLoop &loop, TileShape shape)
    : loop(loop), shape(shape), subgroups(threads / launcher.target.subgroupSize),
      tileSize(launcher.target.subgroupSize * shape.pointsPerThread()),
      tiles(Tile::countWhole(launcher.e, loop, tileSize)),
      length(tiles.ceilDiv(launcher.gpu.stretchBlocks * subgroups).max(1)),
      wholeBlocks(tiles.ceilDiv(length * subgroups)),
      blocks(wholeBlocks + (launcher.e(loop.size) - tiles * tileSize).ceilDiv(threads)) {}

Values Stretches::choose(ThreadBlock &block, function_ref<Values()> whole,
                         function_ref<Values(Tile)> remainder) const {
  return block.e.choose(block.id < wholeBlocks, whole, [&] {
    Scalar first = tiles * tileSize + (block.id - wholeBlocks) * threads;
    return remainder(Tile::remainder(block, loop, first + block.thread));
  });
}

Values Stretches::foldWhole(ThreadBlock &block, const Values &state,
                            function_ref<Values(Tile, const Values &)> step) const {
  Scalar from = (block.id * subgroups + block.subgroup) * length;
  return block.e.loop(from, (from + length).min(tiles), 1, state,
                      [&](Scalar number, const Values &now) {
                        return step(Tile::whole(block, loop, shape, number * tileSize), now);
                      });
}

Values Stretches::fold(ThreadBlock &block, const Values &state,
                       function_ref<Values(Tile, const Values &)> step) const {
  return choose(
      block, [&] { return foldWhole(block, state, step); },
      [&](Tile tile) { return step(std::move(tile), state); });
}
