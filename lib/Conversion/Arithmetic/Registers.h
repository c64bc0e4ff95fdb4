// Applies what takes one register at a time to scalars, and to vectors of any length.
#ifndef SAREK_CONVERSION_ARITHMETIC_REGISTERS_H
#define SAREK_CONVERSION_ARITHMETIC_REGISTERS_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// 1 for a scalar.
int64_t lanesOf(mlir::Value value);

/// `function` works lane by lane on `width` lanes, or on scalars if that is 1. All of `arguments`
/// have the type of the result.
mlir::Value inRegisters(Emitter &e, mlir::ValueRange arguments, int64_t width,
                        llvm::function_ref<mlir::Value(mlir::ValueRange)> function);

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_REGISTERS_H
