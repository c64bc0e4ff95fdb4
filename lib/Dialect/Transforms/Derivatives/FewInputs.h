// Reverse mode through a sequential loop that depends on only a few scalars. The loop carries a
// tangent for each of them, so it stores nothing and runs once.
//
//   %y = scf.while (%r = %a) {    =>    %y, %slope = scf.while (%r = %a, %dr = 1.0) { ... }
//     ... (%r + %a / %r) / 2            %da = %dy * %slope
//   }
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FEWINPUTS_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FEWINPUTS_H

#include "Dialect/Transforms/Derivatives/Activity.h"

namespace sarek {

/// Whether `op` is such a loop.
bool hasFewInputs(mlir::Operation *op, const Activity &activity);

/// The active loops under `root` that are neither such a loop nor inside one, inner ones first.
template <typename Loop>
llvm::SmallVector<Loop> loopsToReverse(mlir::Operation *root, const Activity &activity) {
  llvm::SmallVector<Loop> loops;
  root->walk([&](mlir::Operation *op, const mlir::WalkStage &stage) {
    if (stage.isBeforeAllRegions() && hasFewInputs(op, activity))
      return mlir::WalkResult::skip();
    if (llvm::isa<Loop>(op) && stage.isAfterAllRegions() && activity.hasAnyResultOf(op))
      loops.push_back(llvm::cast<Loop>(op));
    return mlir::WalkResult::advance();
  });
  return loops;
}

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FEWINPUTS_H
