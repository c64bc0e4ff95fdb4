// Makes explicit the checks on indices, sizes and loop steps, before anything can fold them away.
//
//   %x = tensor.extract %xs[%i]    =>    %inside = arith.cmpi ult, %i, %n
//                                        %j = sarek.check %i if %inside, "index {} is ..."
//                                        %x = tensor.extract %xs[%j]
#ifndef SAREK_DIALECT_TRANSFORMS_CHECKACCESSES_H
#define SAREK_DIALECT_TRANSFORMS_CHECKACCESSES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// With `unchecked`, indices go unchecked, and everything else is still checked.
void checkAccesses(mlir::ModuleOp module, bool unchecked);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_CHECKACCESSES_H
