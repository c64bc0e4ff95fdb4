// Refuses launches and kernels that are too large for the device, and names the limit.
#ifndef SAREK_CONVERSION_KERNELLIMITS_H
#define SAREK_CONVERSION_KERNELLIMITS_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Runs on users' kernels, once calls are inlined and aggregates are split.
mlir::LogicalResult verifyKernelLimits(mlir::ModuleOp module, const Target &target);

/// The bytes of a memref of scalars that has a constant size. It saturates.
uint64_t arrayBytes(mlir::MemRefType type);

} // namespace sarek

#endif // SAREK_CONVERSION_KERNELLIMITS_H
