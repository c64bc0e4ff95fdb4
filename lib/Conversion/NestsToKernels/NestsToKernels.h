// Level 2 to level 3: tensors become buffers, and each loop becomes a kernel by the schedule that
// suits it and the device.
//
//   %y = sarek.fused [%n] (%i) {...}    =>    %y = sarek.alloc(%n) : memref<?xf32>
//                                             sarek.launch @main_map grid(%blocks) args(%x, %y, %n)
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_NESTSTOKERNELS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_NESTSTOKERNELS_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

mlir::LogicalResult nestsToKernels(mlir::ModuleOp module, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_NESTSTOKERNELS_H
