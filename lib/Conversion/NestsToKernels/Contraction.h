// A reduction at each pair of a row and a column, in which every read ignores one of the two:
//
//   sarek.fused [%rows, %columns] (%i, %j) {
//     %total = sarek.fused [%depth] (%k) { sarek.total term(row(%i, %k), column(%j, %k)) }
//     ...
//   }
//
// Matrix products over any semiring and tables of distances have this shape. A tile of pairs shares
// its operands, so each is computed once for the tile. Any further outer indices are a *batch*.
// A read that needs both but ignores the depth is made once for the pair.
//
// In a *folded* contraction the columns are a reduction too, as in a search for the nearest centre.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CONTRACTION_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CONTRACTION_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Launcher.h"
#include "Conversion/NestsToKernels/Slices.h"

#include <array>

namespace sarek {

class Contraction {
public:
  /// `loop` stores its own results.
  static std::optional<Contraction> match(FusedOp loop);

  enum Side : uint8_t { Row, Column };

  struct Operand {
    Slice slice;
    /// The number of rows, or of columns.
    mlir::Value size;
    /// Whether neighbouring steps of the reduction read neighbouring elements.
    bool isAlongDepth = false;
  };

  /// Checks on the way that need the other side are made at its first row, or column.
  Values read(Emitter &e, Side side, mlir::ValueRange batch, mlir::Value index,
              mlir::Value k) const;
  /// What the term needs that is the same at every depth.
  Values readOfPair(Emitter &e, mlir::ValueRange batch, mlir::Value row, mlir::Value column) const;
  /// Combines the term for two operands into `before`.
  Values accumulate(Emitter &e, mlir::ValueRange before, mlir::ValueRange row,
                    mlir::ValueRange column, mlir::ValueRange pair = {}) const;
  /// Runs the rest of the body at one pair. If folded, gives the pair's contribution to its row.
  Values finishPair(Emitter &e, mlir::ValueRange batch, mlir::Value row, mlir::Value column,
                    mlir::ValueRange totals) const;
  /// Runs the rest of the body at one row of a folded contraction.
  void finishRow(Emitter &e, mlir::ValueRange batch, mlir::Value row,
                 mlir::ValueRange totals) const;

  /// Whether two levels of blocks keep the rounding errors of this depth small.
  Scalar isAccurate(Emitter &e) const;

  Values batchSizes;
  std::array<Operand, 2> operands;
  Slice ofPair;
  /// The loop along the depth, and the one along the columns if they are folded.
  FlatLoop reduction;
  std::optional<FlatLoop> fold;
  /// Of one call of `accumulate`.
  unsigned arithmetic = 0;
  /// Whether the operator rounds, so that each `blockDepth` terms must be combined on their own.
  bool rounds = false;
  int64_t blockDepth = 256;

private:
  Contraction(FusedOp loop, FusedOp pairs, FusedOp inner);

  bool separate();
  mlir::IRMapping at(mlir::ValueRange batch, mlir::Value row, mlir::Value column) const;

  /// The body of `pairs` runs once for each pair. Unless folded, it is `loop`.
  FusedOp loop, pairs, inner;
  /// Those of the batch, then the row, the column and the depth.
  Values indices;
  Slice term, restOfPair, restOfRow;
  unsigned significandBits = 0;
};

/// Splits the outer reduction of a contraction whose tiles are too few to fill the device: the
/// columns if they are folded, and otherwise the depth. The parts depend only on the sizes and the
/// device.
class Parts {
public:
  /// Aims at `wanted` parts of all `tiles` together, each a multiple of `unit` long.
  Parts(Launcher &launcher, const Contraction &contraction, Scalar tiles, int64_t wanted,
        int64_t unit = 256);

  Scalar start(Scalar part) const { return part * stretch; }
  Scalar end(Scalar part) const { return (start(part) + stretch).min(split.size); }
  /// Finishes `point` if there is one part, and otherwise stores its totals. A point is the indices
  /// of a batch, a row and, unless they are folded, a column.
  void finish(Scalar part, mlir::ValueRange point, mlir::ValueRange totals) const;
  /// Launches what finishes the points, if there are several parts.
  void join() const;

  Scalar count() const { return parts; }

private:
  void finishWhole(mlir::ValueRange point, mlir::ValueRange totals) const;

  Launcher &launcher;
  Emitter &e;
  const Contraction &contraction;
  const FlatLoop &split;
  Values sizes;
  Scalar points, stretch, parts;
  Values partials;
};

/// Emits the tiled versions, and `otherwise` for sizes that do not suit them.
void scheduleCpuContraction(Launcher &launcher, const Contraction &contraction,
                            llvm::function_ref<void()> otherwise);
void scheduleGpuContraction(Launcher &launcher, const Contraction &contraction,
                            llvm::function_ref<void()> otherwise);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CONTRACTION_H
