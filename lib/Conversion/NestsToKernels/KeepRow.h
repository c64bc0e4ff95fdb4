// Keeps a short row in a thread's own memory, if the thread reads it again and again. Neighbouring
// threads' rows lie a stride apart in a buffer, but their own arrays are interleaved.
//
//   sarek.fused [%n] (%i) {                         sarek.fused [%n] (%i) {
//     ... sarek.fused [%k] (%c) {                     %row = memref.alloca(), a copy of %points[%i]
//       ... sarek.fused [%d] (%j) {           =>      ... sarek.fused [%k] (%c) {
//         memref.load %points[%i, %j]                   ... memref.load %row[%j]
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_KEEPROW_H
#define SAREK_CONVERSION_NESTSTOKERNELS_KEEPROW_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Calls `schedule` on a copy of `loop` that keeps its rows, for when they turn out short, and on
/// `loop` itself otherwise. `loop` stores its own results.
void keepRowsIfShort(Emitter &e, FusedOp loop, llvm::function_ref<void(FusedOp)> schedule);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_KEEPROW_H
