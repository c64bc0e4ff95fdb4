// Rewrites `linalg` on tensors, and what front ends put around it, as ops that users could write.
//
//   %y = linalg.matvec ins(%a, %x)         sarek.assert (the sizes agree)
//                      outs(%y0)     =>    %y = sarek.map ins(%a, %y0) (%row, %start) {
//                                            %terms = sarek.map ins(%row, %x) { arith.mulf }
//                                            %sum = sarek.reduce ins(%terms) { arith.addf }
//                                            sarek.yield (%start + %sum)
//                                          }
#ifndef SAREK_CONVERSION_LINALGTOARRAYS_LINALGTOARRAYS_H
#define SAREK_CONVERSION_LINALGTOARRAYS_LINALGTOARRAYS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Lets `linalg` be parsed. It is apart from `registerDialects`, all of which get loaded, so that
/// only a program that uses `linalg` pays for loading it.
void registerLinalgDialect(mlir::DialectRegistry &registry);

mlir::LogicalResult linalgToArrays(mlir::ModuleOp module);

/// Upstream makes the body of a named op with no location. This gives it the op's, for errors.
void locateLinalgBodies(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_CONVERSION_LINALGTOARRAYS_LINALGTOARRAYS_H
