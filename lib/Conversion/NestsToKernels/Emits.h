// Turns the `sarek.emit`s of a top-level loop into stores, which any schedule can run.
//
//   sarek.emit into(%d) at(%k) ins(%x)    =>    scf.if (%k is in %d) { memref.store %x, %d[%k] }
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Gives the replacement of `loop` without the results of its emits, and drops their destinations.
FusedOp dropEmittedResults(FusedOp loop, Values &destinations);

/// The results of the emits must have been dropped, and those with an operator lowered.
void emitsToStores(Launcher &launcher, FusedOp loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H
