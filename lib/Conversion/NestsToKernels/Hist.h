// Chooses how the `sarek.emit`s of a top-level loop combine their values. No thread takes a lock.
//
// A loop that does nothing else but map has a schedule of its own on the CPU, and on a GPU if its
// bins are few. In any other, an emit becomes the first of these that applies:
//
// - atomic updates of the bins, if each array has 32 or 64 bits and is a part of its own;
// - atomic updates of one copy in words, if the parts fit and the bins are no more than the points;
// - a list of the points, which is then sorted by bin and reduced.
//
// The host decides from the sizes. The time never grows with the bins beyond the points.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_HIST_H
#define SAREK_CONVERSION_NESTSTOKERNELS_HIST_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Schedules `loop` and returns true, or else replaces each emit that has an operator by code that
/// any schedule can run. The loop may then have moved into a branch or a loop of the host, and
/// `launcher` is left before it. The results of the emits must have been dropped.
bool tryHist(Launcher &launcher, FusedOp loop, mlir::ValueRange destinations);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_HIST_H
