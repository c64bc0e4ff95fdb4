// A map on a GPU whose points each give a row element by element, such as the words of a record.
// Threads would write far apart, so a block gathers its rows in shared memory and writes them as
// one stretch.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_LISTEDROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_LISTEDROWS_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// `loop` stores its own results, which go to `destinations`. Gives false if it is no such map.
bool tryListedRows(Launcher &launcher, FusedOp loop, mlir::ValueRange destinations);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_LISTEDROWS_H
