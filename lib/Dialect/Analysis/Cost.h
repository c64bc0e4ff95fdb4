// A rough measure of the work in a body, for deciding what to repeat, unroll or split.
#ifndef SAREK_DIALECT_ANALYSIS_COST_H
#define SAREK_DIALECT_ANALYSIS_COST_H

#include "mlir/IR/Block.h"

namespace sarek {

struct Cost {
  Cost() = default;
  explicit Cost(mlir::Block &body);

  void add(mlir::Operation *op);
  /// Whether a check may fail, or an interrupt end a loop, which leaves results not to be trusted.
  bool mayStopEarly() const { return mayFail || hasLoop; }

  /// In additions. The body of a loop counts once.
  unsigned arithmetic = 0;
  unsigned reads = 0;
  /// Of the scalars among those reads.
  unsigned readBytes = 0;
  bool hasLoop = false;
  /// Or print, which must not be repeated or skipped either.
  bool mayFail = false;
  /// Has inner loops, or other ops that give arrays. A `sarek.emit` gives none until its loop ends.
  bool holdsArrays = false;
};

/// Of integers, or their remainder.
bool isDivision(mlir::Operation *op);

/// Whether the points of a `sarek.fused` have nothing to do with each other.
bool isMap(mlir::Operation *loop);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_COST_H
