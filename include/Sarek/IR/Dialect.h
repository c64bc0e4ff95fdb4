// The Sarek dialect, and the types that its ops work on.
#ifndef SAREK_IR_DIALECT_H
#define SAREK_IR_DIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Sarek/IR/Dialect.h.inc"
#include "Sarek/IR/Enums.h.inc"

namespace sarek {

/// One of `i1 i8 i16 i32 i64 index f16 bf16 f32 f64`.
bool isScalar(mlir::Type type);

/// What an array may hold.
bool isElement(mlir::Type type);

/// A ranked tensor of elements.
bool isArray(mlir::Type type);

/// The bytes that a scalar takes in memory: one for `i1`, eight for `index`.
unsigned scalarBytes(mlir::Type scalar);

/// Adds Sarek, and the upstream dialects that its programs and passes use.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace sarek

#endif // SAREK_IR_DIALECT_H
