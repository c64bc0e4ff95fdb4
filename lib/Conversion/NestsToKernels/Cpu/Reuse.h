// Fusion repeats work to save an array. Where one loop along a row repeats the costly work of an
// earlier one, this keeps that work in the row of the result, as a softmax by hand does.
//
//   sarek.fused [%m] (%j) {                      sarek.fused [%m] (%j) {
//     %e = math.exp ...                            %e = math.exp ...
//     sarek.total %e                               memref.store %e, %out[%i, %j]
//   }                                     =>       sarek.total %e
//   sarek.fused [%m] (%j) {                      }
//     %e = math.exp ...                          sarek.fused [%m] (%j) {
//     memref.store %e * %s, %out[%i, %j]           memref.store %out[%i, %j] * %s, %out[%i, %j]
//   }                                            }
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CPU_REUSE_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CPU_REUSE_H

#include "Sarek/IR/NestOps.h"

namespace sarek {

/// `loop` stores its own results.
void reuseAlongRows(FusedOp loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_REUSE_H
