// The ops that take derivatives.
#ifndef SAREK_IR_DERIVATIVEOPS_H
#define SAREK_IR_DERIVATIVEOPS_H

#include "Sarek/IR/Dialect.h"
#include "mlir/IR/SymbolTable.h"

#define GET_OP_CLASSES
#include "Sarek/IR/DerivativeOps.h.inc"

namespace sarek {

/// Whether a value of this type has a derivative: it is a float, or an array or an aggregate with a
/// float in it.
bool holdsFloats(mlir::Type type);

} // namespace sarek

#endif // SAREK_IR_DERIVATIVEOPS_H
