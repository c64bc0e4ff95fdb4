// Memory for the arrays that a body makes and fusion could not remove.
//
// Small arrays of constant size go on the stack, and others that stay in one place are interleaved
// with those of neighbouring threads. For the rest, each thread has a slice of one buffer, in which
// it allocates first-fit and counts references as host code does. A thread whose slice is full says
// how much it needs and stops, and the host runs the kernel again with more.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_ARENA_H
#define SAREK_CONVERSION_NESTSTOKERNELS_ARENA_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

bool fitsStack(mlir::MemRefType array);

/// Moves to the stack what fits there, and says whether the body of `loop` still needs an arena.
bool needsArena(FusedOp loop);

/// Schedules a map whose results are stored and whose inner loops run in sequence.
void scheduleWithArena(Launcher &launcher, FusedOp loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_ARENA_H
