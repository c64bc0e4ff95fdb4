// How the tiles of a loop are dealt to blocks. The points that do not fill a tile go to extra
// blocks, one to a thread, so that whole tiles need no guards.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_GRIDS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_GRIDS_H

#include "Conversion/NestsToKernels/Gpu/Tile.h"
#include "Conversion/NestsToKernels/Launcher.h"

namespace sarek {

/// Each block has one tile.
struct TileGrid {
  TileGrid(Emitter &e, const FlatLoop &loop, TileShape shape, unsigned threads);

  /// In the kernel: what `work` gives for this block's tile.
  Values withTile(ThreadBlock &block, llvm::function_ref<Values(Tile)> work) const;

  const FlatLoop &loop;
  const TileShape shape;
  const unsigned tileSize;
  const Scalar wholeTiles, blocks;
};

/// Each subgroup has a consecutive stretch of tiles, which are as wide as a subgroup.
struct Stretches {
  static constexpr unsigned threads = GpuTuning::threads;

  Stretches(Launcher &launcher, const FlatLoop &loop, TileShape shape);

  /// In the kernel: what `whole` gives, or `remainder` in an extra block.
  Values choose(ThreadBlock &block, llvm::function_ref<Values()> whole,
                llvm::function_ref<Values(Tile)> remainder) const;
  /// Replaces `state` by `step(tile, state)` for each whole tile of this subgroup.
  Values foldWhole(ThreadBlock &block, const Values &state,
                   llvm::function_ref<Values(Tile, const Values &)> step) const;
  /// Likewise in any block.
  Values fold(ThreadBlock &block, const Values &state,
              llvm::function_ref<Values(Tile, const Values &)> step) const;

  const FlatLoop &loop;
  const TileShape shape;
  const unsigned subgroups, tileSize;
  const Scalar tiles, length, wholeBlocks, blocks;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_GRIDS_H
