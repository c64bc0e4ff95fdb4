// The trips of an `scf.for`, numbered from 0.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TRIPS_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TRIPS_H

#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace sarek {

/// On a loop over segments, or over the trips of one, which needs no checkpoints of its own.
inline constexpr llvm::StringLiteral balancedName = "sarek.balanced";

Scalar tripCount(Emitter &e, mlir::scf::ForOp loop);
mlir::Value inductionValue(Emitter &e, mlir::Value from, mlir::Value step, mlir::Value trip);

/// The sizes of a result of a loop, with null for those that may change from trip to trip.
Values steadySizes(Emitter &e, mlir::Value result);

/// How many of `count` trips to put in a segment, so that `state` bytes for each segment take about
/// as much as `row` bytes for each trip of one.
Scalar balancedLength(Emitter &e, mlir::Value count, mlir::Value state, mlir::Value row);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TRIPS_H
