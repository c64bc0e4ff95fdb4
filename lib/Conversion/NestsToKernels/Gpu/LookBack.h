// How a tile of a scan learns the combination of all tiles before it, without a second pass over
// memory: decoupled look-back (Merrill and Garland 2016).
//
// A tile publishes its own *aggregate* at once, and its *inclusive* prefix when it knows it. It
// combines the aggregates of the tiles before it, back to the nearest inclusive prefix. Values are
// cut into 32-bit pieces, each in one atomic word with its status, so no fence is needed: a reader
// accepts a tile's words only when all have the same status.
//
// A block waits only for blocks with lower ids, which the GPU starts first.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_LOOKBACK_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_LOOKBACK_H

#include "Conversion/NestsToKernels/Gpu/Grids.h"

namespace sarek {

class LookBack {
public:
  /// The zeroed `i64` words that each tile needs.
  static unsigned wordsPerTile(const Operator &combine);

  LookBack(ThreadBlock &block, const Operator &combine, mlir::Value words)
      : block(block), e(block.e), combine(combine), words(words) {}

  /// Called by one whole subgroup, all of whose lanes hold the aggregate and get the prefix.
  Values prefixBefore(Scalar tile, mlir::ValueRange aggregate);

private:
  enum Status : uint8_t { Empty, Aggregate, Inclusive };

  void publish(Scalar tile, Status status, mlir::ValueRange values);
  /// The status of a tile, and then its values.
  Values peek(Scalar tile);
  /// Like `peek`, once the tiles of all lanes have something.
  Values await(Scalar tile);

  ThreadBlock &block;
  Emitter &e;
  const Operator &combine;
  mlir::Value words;
};

/// The blocks of a pass with look-back.
struct LookBackGrid : TileGrid {
  static constexpr unsigned threads = GpuTuning::lookBackThreads;

  /// A thread takes about `points` points of a whole tile, and tiles are joined by `combine`.
  LookBackGrid(Launcher &launcher, const FlatLoop &loop, const Operator &combine, unsigned points);

  /// Where the tiles publish.
  const mlir::Value words;
};

/// The combination of everything before this subgroup, given that of its own points. The whole
/// block calls it, and meets at a barrier.
Values prefixOfSubgroup(ThreadBlock &block, const Operator &combine, mlir::Value words,
                        mlir::ValueRange ofSubgroup);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_LOOKBACK_H
