// A rough measure of the work in a body, for deciding what to repeat, unroll or split.
#ifndef SAREK_DIALECT_ANALYSIS_COST_H
#define SAREK_DIALECT_ANALYSIS_COST_H

#include "mlir/IR/Block.h"

namespace sarek {

struct Cost {
  explicit Cost(mlir::Block &body);

  /// In additions. The body of a loop counts once.
  unsigned arithmetic = 0;
  unsigned reads = 0;
  bool hasLoop = false;
  bool mayFail = false;
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_COST_H
