// The stages of `lowerArithmetic`, in order. Each emits what replaces one op, or returns no values
// to leave the op alone. What a stage emits is seen only by the stages after it.
#ifndef SAREK_CONVERSION_ARITHMETIC_STAGES_H
#define SAREK_CONVERSION_ARITHMETIC_STAGES_H

#include "Conversion/Target.h"
#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// Ops that are a few simpler ops: rounded division, integer powers, `clampf`, `isnan`, ...
Values expandCompoundOp(Emitter &e, mlir::Operation *op, const Target &target);

/// Computes `f16` and `bf16` ops in `f32`, and rounds each result.
Values widenHalfOp(Emitter &e, mlir::Operation *op, const Target &target);

/// Casts that round once, honour their rounding mode, and are never poison.
Values lowerCast(Emitter &e, mlir::Operation *op, const Target &target);

/// The `f32` and `f64` functions that a CPU has no instruction for.
Values lowerCpuFunction(Emitter &e, mlir::Operation *op, const Target &target);

/// The `f32` and `f64` functions that a CUDA device has no exact instruction for.
Values lowerCudaFunction(Emitter &e, mlir::Operation *op, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_STAGES_H
