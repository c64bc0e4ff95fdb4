// Runs inner loops within one thread. This is what makes every nest run; schedules make some fast.
//
//   %s = sarek.fused [%m] (%j) { ... sarek.total ... }    =>    %s = scf.for %j = 0 to %m ...
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SEQUENTIAL_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SEQUENTIAL_H

#include "Conversion/NestsToKernels/Operator.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

llvm::SmallVector<FusedOp> outermostLoopsIn(mlir::Operation *op);

/// A new buffer for `array`, which a loop collects.
mlir::Value allocateFor(Emitter &e, mlir::Value array);

/// Gives the replacement of `loop`, a loop over buffers, that stores the arrays it collects itself,
/// and has only its totals as results. Each goes to its entry in `destinations`, and rows are
/// written in place. Inner loops are changed likewise, with a `sarek.alloc` for each array left.
FusedOp storeResults(FusedOp loop, mlir::ValueRange destinations);

/// Turns `loop`, once its results are stored, and all loops inside it into `scf` loops.
void runInSequence(FusedOp loop);
/// Likewise for the loops inside `op` alone.
void runInnerLoopsInSequence(mlir::Operation *op);

/// Folds `body(i, before)` over `from`, `from + step` and so on, below `to`, starting from
/// `neutral`. Floats are folded in blocks of blocks, joined by `combine`, so that rounding errors
/// stay small.
Values foldInBlocks(Emitter &e, Scalar from, Scalar to, int64_t step, mlir::ValueRange neutral,
                    llvm::function_ref<Values(const Values &, const Values &)> combine,
                    llvm::function_ref<Values(Scalar, const Values &)> body);

/// Combines `totalOf(part)` for each part below `parts`, in order.
Values foldParts(Emitter &e, const Operator &combine, Scalar parts,
                 llvm::function_ref<Values(Scalar)> totalOf);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SEQUENTIAL_H
