// What the CPU's schedules choose from the sizes of a loop, as the program runs.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CPU_SIZING_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CPU_SIZING_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/Target.h"

namespace sarek {

/// Whether the rows of a grid leave a vector mostly empty, and its columns would fill it better.
mlir::Value isNarrow(Emitter &e, const Target &target, mlir::Value rows, mlir::Value columns);

/// Whether a loop over these buffers is too large for its outputs to be worth caching, or null if
/// it never is. Writing around the cache saves reading them first.
mlir::Value shouldBypassCache(Emitter &e, Scalar points, mlir::ValueRange inputs,
                              mlir::ValueRange outputs);
/// Emits `launch(false)`, and `launch(true)` for when `loop` should bypass the cache.
void chooseCachePolicy(Emitter &e, const FlatLoop &loop, llvm::function_ref<void(bool)> launch);

/// The fewest points that pay for starting a task.
unsigned leastPointsInTask(const Cost &ofPoint);
/// The points in a task, a multiple of `multiple` up to `most`: few enough to share the loop among
/// many cores, and enough to pay for starting one. It does not depend on the number of threads.
Scalar chunkSize(Emitter &e, const FlatLoop &loop, unsigned multiple, unsigned most);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_SIZING_H
