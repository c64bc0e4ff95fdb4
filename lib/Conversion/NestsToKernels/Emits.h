// Turns the `sarek.emit`s of a top-level loop into stores, which any schedule can run.
//
//   sarek.emit into(%d) at(%k) ins(%x)    =>    scf.if (%k is inside %d) { memref.store %x, %d[%k]
//   }
//
// With an operator, the store is an atomic update where the device has one, and otherwise a loop
// around a compare-and-swap. What neither can do is chained: each point adds itself to its bin's
// list with one atomic exchange, and a second loop walks the list of each bin. No thread ever waits
// for another.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Gives the replacement of `loop` without the results of its emits, and drops their destinations.
FusedOp dropEmittedResults(FusedOp loop, Values &destinations);

/// The results of the emits must have been dropped.
void emitsToStores(Launcher &launcher, FusedOp loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_EMITS_H
