#include "Conversion/NestsToKernels/Cpu/Sizing.h"

#include "Conversion/NestsToKernels/Tuning.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

Value sarek::isNarrow(Emitter &e, const Target &target, Value rows, Value columns) {
  return (e(columns) < CpuTuning(target).fewestLanes) & (e(columns) < rows);
}

Value sarek::shouldBypassCache(Emitter &e, Scalar points, ValueRange inputs, ValueRange outputs) {
  // A core can gather only so many part-written cache lines at once.
  constexpr unsigned mostOutputs = 4;
  if (outputs.empty() || outputs.size() > mostOutputs)
    return nullptr;
  unsigned bytes = 0;
  for (Value buffer : concatenate(inputs, outputs))
    bytes += scalarBytes(getElementTypeOrSelf(buffer));
  return points > CpuTuning::sharedBytes / bytes;
}

void sarek::chooseCachePolicy(Emitter &e, const FlatLoop &loop, function_ref<void(bool)> launch) {
  Value isLarge =
      loop.cost.hasLoop ? nullptr : shouldBypassCache(e, e(loop.size), loop.streams, loop.outputs);
  if (!isLarge)
    return launch(false);
  e.when(isLarge, [&] { launch(true); }, [&] { launch(false); });
}

unsigned sarek::leastPointsInTask(const Cost &ofPoint) {
  return ofPoint.hasLoop ? 1 : CpuTuning::leastWork / (ofPoint.arithmetic + 1);
}

Scalar sarek::chunkSize(Emitter &e, const FlatLoop &loop, unsigned multiple, unsigned most) {
  unsigned least = leastPointsInTask(loop.cost);
  return e(loop.size).floorDiv(CpuTuning::tasks).max(least).max(1).min(most).ceilDiv(multiple) *
         multiple;
}
