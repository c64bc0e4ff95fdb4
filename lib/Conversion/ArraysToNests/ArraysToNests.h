// Level 1 to level 2: each array op becomes one `sarek.fused` loop.
//
//   %p = sarek.scan ins(%x) neutral(%zero) {...}    =>    %p = sarek.fused [%n] (%i) {
//                                                           %a = tensor.extract %x[%i]
//                                                           %b = sarek.prefix [%i] ins(%a) ...
//                                                           sarek.yield %b
//                                                         }
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_ARRAYSTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_ARRAYSTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void arraysToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_ARRAYSTONESTS_H
