// How to put scalar code in a `sarek.lanes` region, and how many lanes suit it.
#ifndef SAREK_CONVERSION_VECTORIZE_LANES_H
#define SAREK_CONVERSION_VECTORIZE_LANES_H

#include "Conversion/Target.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// A region with no inputs or results. With no `active` count, all lanes run.
LanesOp emitLanes(Emitter &e, int64_t width, mlir::Value active,
                  llvm::function_ref<void(Scalar lane)> body);

/// The number of threads that should run these ops side by side.
int64_t lanesFor(llvm::ArrayRef<mlir::Operation *> ops, const Target &target);

/// Whether an op becomes a call into a math library.
bool isLibraryCall(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_LANES_H
