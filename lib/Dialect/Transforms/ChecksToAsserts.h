// Fixes the remaining checks in place, once nothing will be fused or moved any more.
//
//   %j = sarek.check %i if %inside    =>    sarek.assert %inside
//   %x = tensor.extract %xs[%j]             %x = tensor.extract %xs[%i]
//
// An assertion of a condition that has already been asserted is dropped. An operator that may fail
// does nothing if its loop has no points.
#ifndef SAREK_DIALECT_TRANSFORMS_CHECKSTOASSERTS_H
#define SAREK_DIALECT_TRANSFORMS_CHECKSTOASSERTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void checksToAsserts(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_CHECKSTOASSERTS_H
