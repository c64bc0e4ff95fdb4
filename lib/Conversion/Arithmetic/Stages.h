// The stages of `lowerArithmetic`, in order. Each emits what replaces one op, or returns no values
// to leave the op alone. What a stage emits is seen only by the stages after it.
#ifndef SAREK_CONVERSION_ARITHMETIC_STAGES_H
#define SAREK_CONVERSION_ARITHMETIC_STAGES_H

#include "Conversion/Target.h"
#include "Dialect/Builder/Real.h"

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

// Vulkan has these in place of the last, one before all the others and three after.

/// Ops on narrower floats that the stages above would compute in `f64`, which a device may lack.
Values avoidDoubles(Emitter &e, mlir::Operation *op, const Target &target);

/// The float ops that Vulkan lacks, or computes too loosely.
Values lowerVulkanFunction(Emitter &e, mlir::Operation *op, const Target &target);

/// Square roots of negative numbers, and quotients and roots with the precision of `f64`.
Values refineVulkanOp(Emitter &e, mlir::Operation *op, const Target &target);

/// The integer ops that SPIR-V lacks on some types, or that drivers get wrong.
Values lowerVulkanInteger(Emitter &e, mlir::Operation *op, const Target &target);

// What several stages need.

/// Whether a scalar or vector type holds `f16` or `bf16`.
bool holdsHalves(mlir::Type type);

/// Whether a condition holds in any lane. A lane that is poison counts as either.
mlir::Value inAnyLane(Emitter &e, mlir::Value condition);

/// `minimumf` or `maximumf`, by comparisons.
Real chooseExtreme(Real a, Real b, bool isMinimum);

bool allowsApproximation(mlir::Operation *op);

/// Whether multiplying out stays within 4 ULP, with no overflow that the result does not have.
bool isSmallExponent(double exponent);

/// Calls an external function that has no effects, and whose result is like its first argument.
mlir::Value callPure(Emitter &e, llvm::StringRef name, mlir::ValueRange arguments,
                     mlir::Operation *symbolTable);

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_STAGES_H
