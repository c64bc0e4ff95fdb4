// Gives scalar arithmetic a result for every input. Upstream leaves some undefined, and LLVM then
// deletes the code around them, checks included.
//
//   %q = arith.divsi %a, %b    =>    %d = sarek.check %b if %b != 0
//                                    %q = %d == -1 ? 0 - %a : %a / %d
//   %s = arith.shli %a, %b     =>    %s = arith.shli %a, (%b & 31)
#ifndef SAREK_DIALECT_TRANSFORMS_DEFINEARITHMETIC_H
#define SAREK_DIALECT_TRANSFORMS_DEFINEARITHMETIC_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// With `unchecked`, a division by zero gives an unspecified value instead of an error.
void defineArithmetic(mlir::ModuleOp module, bool unchecked);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DEFINEARITHMETIC_H
