// The ways to run a loop. Each file that defines one opens with how it works.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SCHEDULES_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SCHEDULES_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Launcher.h"

namespace sarek {

void scheduleCpuMap(Launcher &launcher, const FlatLoop &loop);
void scheduleCpuReduce(Launcher &launcher, const FlatLoop &loop);
void scheduleCpuScan(Launcher &launcher, const FlatLoop &loop);

/// In a CPU task: waits for the prefix before its chunk, and hands on the one after it.
Values handOn(Emitter &e, const Operator &combine, Scalar task, mlir::ValueRange ofChunk,
              mlir::ValueRange handed, mlir::Value tasksDone);

void scheduleGpuMap(Launcher &launcher, const FlatLoop &loop);
void scheduleGpuReduce(Launcher &launcher, const FlatLoop &loop);
void scheduleGpuScan(Launcher &launcher, const FlatLoop &loop);
void scheduleGpuTwoPassScan(Launcher &launcher, const FlatLoop &loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SCHEDULES_H
