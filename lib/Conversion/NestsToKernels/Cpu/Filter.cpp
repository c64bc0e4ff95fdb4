// A filter on the CPU, reading memory once.
//
// A task packs what it keeps of its chunk into scratch arrays that stay in the cache, with no
// branches. The task before it hands on how much is kept so far, and it copies the arrays out.
#include "Conversion/NestsToKernels/Filter.h"

#include "Conversion/NestsToKernels/Cpu/Packer.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Schedules.h"

using namespace mlir;
using namespace sarek;

/// Gives how many points each filter keeps.
static Values packChunk(Lanes &lanes, const Target &target, const Filters &filters,
                        ArrayRef<Values> packed, Scalar start, Scalar count) {
  Emitter &e = lanes.e;
  const FlatLoop &loop = filters.loop;
  SmallVector<Packer> packers;
  for (const Filter &filter : filters.all)
    packers.emplace_back(lanes, target, filter.types());
  return lanes.forEachVector(
      0, count, filters.add.neutral(), [&](Scalar offset, Value active, Values ends) {
        Values offered = lanes.run(active, {}, [&](Scalar lane, const Values &) {
          Scalar index = start + offset + lane;
          FlatLoop::Begun point = loop.begin(e, index);
          e.storeEach(loop.finish(e, index, point.carried), loop.outputs, index);
          return point.contribution;
        });
        offered = lanes.pad(offered, active, loop.combine.neutral());
        for (auto [filter, packer, arrays, end] : llvm::zip(filters.all, packers, packed, ends))
          end = packer.append(e(filter.isKept(offered)).ne(0), filter.values(offered), arrays,
                              e(end));
        return ends;
      });
}

static void copyOut(Lanes &lanes, ValueRange packed, Scalar count, ValueRange into, Scalar first,
                    bool bypassCache) {
  Emitter &e = lanes.e;
  auto copy = [&](Scalar offset, Value active) {
    lanes.write(into, first + offset, active, {}, bypassCache,
                [&](Scalar lane, const Values &) { return e.loadEach(packed, offset + lane); });
  };
  Scalar unaligned = (e.index(0) - first).mod(lanes.width).min(count);
  copy(e.index(0), unaligned);
  lanes.forEachVector(0, count - unaligned, {},
                      [&](Scalar offset, Value active, const Values &none) {
                        copy(unaligned + offset, active);
                        return none;
                      });
  if (bypassCache)
    e.make<FenceOp>(Scope::Device);
}

void sarek::scheduleCpuFilter(Launcher &launcher, const Filters &filters) {
  Emitter &e = launcher.e;
  const FlatLoop &loop = filters.loop;
  unsigned width = Lanes::widthFor(loop, launcher.target);
  unsigned largestChunk =
      std::max(llvm::bit_floor(CpuTuning::scratchBytes / filters.bytes()), width);

  Scalar chunk = chunkSize(e, loop, width, largestChunk), chunks = e(loop.size).ceilDiv(chunk);
  Values handed = launcher.allocate(filters.add.types(), chunks);
  Value tasksDone = launcher.allocateZeros(e.getIndexType(), 1);
  Value isLarge = e(loop.size) > CpuTuning::sharedBytes / filters.bytes();

  launcher.as("a filter in one pass, by chunks").tasks(chunks, [&] {
    Lanes lanes(e, width);
    SmallVector<Values> packed;
    for (const Filter &filter : filters.all)
      packed.push_back(lanes.scratch(filter.types(), largestChunk));
    Scalar task = e.fold<GlobalIdOp>(Axis::X), start = task * chunk;

    Values counts = packChunk(lanes, launcher.target, filters, packed, start,
                              (e(loop.size) - start).min(chunk));
    Values before = handOn(e, filters.add, task, counts, handed, tasksDone);
    for (size_t number = 0; number < counts.size(); ++number) {
      const Filter &filter = filters.all[number];
      Scalar first = e(before[number]), count = e(counts[number]);
      e.when(
          isLarge, [&] { copyOut(lanes, packed[number], count, filter.into, first, true); },
          [&] { copyOut(lanes, packed[number], count, filter.into, first, false); });
      for (Value total : filter.counts)
        e.when(task.eq(chunks - 1), [&] { e.store(first + count, total, 0); });
    }
  });
}
