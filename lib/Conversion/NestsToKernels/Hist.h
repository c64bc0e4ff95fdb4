// Chooses how the `sarek.emit`s of a top-level loop combine their values. No thread takes a lock.
//
// | bins | how |
// |---|---|
// | few | private copies: Cpu/Hist.cpp and Gpu/Hist.cpp |
// | of 32 or 64 bits, each array on its own | atomic updates of the bins themselves |
// | no more than the points, and they fit words | atomic updates of one copy, in words |
// | any others | the points are sorted by bin, and each run is reduced |
//
// The host decides from the sizes. The time never grows with the bins beyond the points.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_HIST_H
#define SAREK_CONVERSION_NESTSTOKERNELS_HIST_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Replaces each emit of `loop` that has an operator by code that any schedule can run. The loop
/// may move into a branch or a loop of the host, and `launcher` is left before it. The results of
/// the emits must have been dropped.
void lowerHists(Launcher &launcher, FusedOp loop, mlir::ValueRange destinations);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_HIST_H
