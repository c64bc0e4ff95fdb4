// How the points of a loop are dealt to the threads of a subgroup.
//
// In each *round* a thread takes a *run* of consecutive points, which it reads and writes with wide
// accesses, and neighbouring lanes take neighbouring runs. All rounds are loaded before any is
// used, to keep many loads in flight.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_TILE_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_TILE_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Gpu/Block.h"

namespace sarek {

struct TileShape {
  /// The shape with about `points` points a thread whose accesses are as wide as `target` allows.
  static TileShape forLoop(const FlatLoop &loop, const Target &target, unsigned points);

  unsigned pointsPerThread() const { return run * rounds; }

  unsigned run = 1, rounds = 1;
};

/// This thread's part of a tile.
class Tile {
public:
  /// How many tiles of this size may be `whole`.
  static Scalar countWhole(Emitter &e, const FlatLoop &loop, unsigned tileSize);
  /// A whole tile, in which this subgroup's points start at `first`.
  static Tile whole(ThreadBlock &block, const FlatLoop &loop, TileShape shape, Scalar first);
  /// The one point `index`, which may be past the end, and then contributes the neutral values.
  static Tile remainder(ThreadBlock &block, const FlatLoop &loop, Scalar index);

  /// Runs the first half of each point, and gives the contributions of each run.
  llvm::SmallVector<llvm::SmallVector<Values>> begin();
  /// Runs the second half of the points of a round, and writes them. For a scan, `prefixes` has
  /// the prefix before each point and the one after the last.
  void finish(unsigned round, llvm::ArrayRef<Values> prefixes = {});
  void finishAll();

private:
  Tile(ThreadBlock &block, const FlatLoop &loop, TileShape shape, Scalar first, bool guarded)
      : e(block.e), loop(loop), shape(shape), first(first),
        roundStride(block.subgroupSize * shape.run), guarded(guarded) {}

  Scalar runStart(unsigned round) const { return first + round * roundStride; }

  Emitter &e;
  const FlatLoop &loop;
  TileShape shape;
  Scalar first;
  unsigned roundStride;
  bool guarded;
  llvm::SmallVector<Values> carried;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_TILE_H
