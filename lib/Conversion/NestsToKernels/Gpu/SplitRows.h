// Cuts long rows into *parts* that run apart, so that a few rows still fill a GPU. One kernel runs
// each row up to its reduction, and stores the total of one part. The next combines those partial
// totals in order, and runs the rest of the row. The parts depend only on the sizes and the device,
// so floats give the same bits on every run.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H

#include "Conversion/NestsToKernels/Gpu/Team.h"

namespace sarek {

// These are for rows that `canSplit`.

/// A block for each part.
void splitAmongBlocks(Launcher &launcher, const Rows &rows);
/// A thread for each part, beside those of the next rows, as suits the columns of a matrix.
void splitAmongThreads(Launcher &launcher, const Rows &rows);

/// For rows that `canSplitEachLoop`. A block for each part, in one launch for each total that the
/// rest of the row waits for, and one more.
void splitEachLoop(Launcher &launcher, const Rows &rows);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H
