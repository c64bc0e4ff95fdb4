// Runs a map whose points make arrays as several loops, each with a schedule of its own. The points
// go in *batches*, whose arrays together take a bounded amount of memory.
//
//   sarek.fused [%n] (%i) {                      %rows = sarek.alloc(%batch, %m)
//     %row = sarek.alloc(%m)                     for each batch:
//     sarek.fused [%m] (%j) {              =>      sarek.fused [%batch, %m] (%i, %j) {
//       %row[%j] = sarek.fused [%k] ...              %rows[%i, %j] = sarek.fused [%k] ...
//     }                                            }
//     sarek.fused [%m] (%j) { %row[%j] }           sarek.fused [%batch] (%i) {
//   }                                                sarek.fused [%m] (%j) { %rows[%i, %j] }
//                                                  }
//
// So a layer of a network that is written for one sample still runs as a matrix product, and
// the sorts of all points run as one.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_STAGES_H
#define SAREK_CONVERSION_NESTSTOKERNELS_STAGES_H

#include "Conversion/Target.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// `loop` stores its own results. Gives the stages, which are left in host code to be scheduled in
/// turn. Emits `otherwise` if the host cannot know the sizes of the arrays, and for sizes at which
/// nothing is to be gained.
llvm::SmallVector<FusedOp> splitIntoStages(Emitter &e, FusedOp loop, const Target &target,
                                           llvm::function_ref<void()> otherwise);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_STAGES_H
