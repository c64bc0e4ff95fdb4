// A map on the CPU: each task walks its chunk a vector at a time.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Schedules.h"

using namespace mlir;
using namespace sarek;

void sarek::scheduleCpuMap(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  unsigned width = Lanes::widthFor(loop, launcher.target);
  Scalar chunk = chunkSize(e, loop, std::max(width, 16U), CpuTuning::mostPoints);
  Scalar chunks = e(loop.size).ceilDiv(chunk);

  chooseCachePolicy(e, loop, [&](bool bypassCache) {
    launcher.as("a map in vectors, by chunks").tasks(chunks, [&] {
      Lanes lanes(e, width);
      Scalar start = e.fold<GlobalIdOp>(Axis::X) * chunk;
      lanes.forEachVector(start, (start + chunk).min(loop.size), {},
                          [&](Scalar first, Value active, const Values &none) {
                            lanes.write(loop.outputs, first, active, {}, bypassCache,
                                        [&](Scalar lane, const Values &) {
                                          Value index = first + lane;
                                          return loop.finish(e, index,
                                                             loop.begin(e, index).carried);
                                        });
                            return none;
                          });
      if (bypassCache)
        e.make<FenceOp>(Scope::Device);
    });
  });
}
