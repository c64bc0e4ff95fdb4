// A scan on the CPU, reading memory once.
//
// A task scans its chunk into scratch arrays that stay in the cache. It then takes the prefix that
// the task before it hands on, hands on its own, and finishes its points from the scratch arrays.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Sarek/IR/CheckOps.h"

using namespace mlir;
using namespace sarek;

namespace {

/// A chunk's points between their two halves.
struct Scratch {
  /// The prefixes within the chunk, after one vector of neutral values.
  Values prefixes;
  Values carried;
};

} // namespace

static void beginChunk(Lanes &lanes, const FlatLoop &loop, const Scratch &scratch, Scalar start,
                       Scalar count) {
  Emitter &e = lanes.e;
  const Operator &combine = loop.combine;
  Values neutral = lanes.splat(combine.neutral());
  lanes.store(neutral, scratch.prefixes, 0);
  lanes.forEachVector(0, count, neutral, [&](Scalar offset, Value active, const Values &before) {
    Values contributions = lanes.run(active, {}, [&](Scalar lane, const Values &) {
      FlatLoop::Begun point = loop.begin(e, start + offset + lane);
      e.storeEach(point.carried, scratch.carried, offset + lane);
      return point.contribution;
    });
    Values scanned = lanes.scan(combine, lanes.pad(contributions, active, combine.neutral()));
    lanes.store(lanes.combine(combine, before, scanned), scratch.prefixes, offset + lanes.width);
    // Shuffling before combining keeps the shuffle out of the chain from vector to vector.
    Values last = lanes.shuffle(scanned, scanned, [&](unsigned) { return lanes.width - 1; });
    return lanes.combine(combine, before, last);
  });
}

Values sarek::handOn(Emitter &e, const Operator &combine, Scalar task, ValueRange ofChunk,
                     ValueRange handed, Value tasksDone) {
  Values first = {e.index(0)};
  e.loopWhile(
      {},
      [&](const Values &) {
        return e.fold<AtomicLoadOp>(e.getIndexType(), tasksDone, first) < task;
      },
      [&](const Values &none) {
        e.make<PollOp>();
        return none;
      });
  e.make<FenceOp>(Scope::Device);
  Values before = e.choose(
      task.eq(0), [&] { return combine.neutral(); }, [&] { return e.loadEach(handed, task - 1); });
  e.storeEach(combine(e, before, ofChunk), handed, task);
  e.make<FenceOp>(Scope::Device);
  e.make<AtomicStoreOp>(task + 1, tasksDone, first);
  return before;
}

static void finishChunk(Lanes &lanes, const FlatLoop &loop, const Scratch &scratch, Scalar start,
                        Scalar count, ValueRange before, bool bypassCache) {
  Emitter &e = lanes.e;
  lanes.forEachVector(0, count, {}, [&](Scalar offset, Value active, const Values &none) {
    lanes.write(
        loop.outputs, start + offset, active, {}, bypassCache, [&](Scalar lane, const Values &) {
          Scalar at = offset + lane;
          Values inclusive =
              loop.combine(e, before, e.loadEach(scratch.prefixes, at + lanes.width));
          Values exclusive =
              loop.combine(e, before, e.loadEach(scratch.prefixes, at + (lanes.width - 1)));
          return loop.finish(e, start + at, e.loadEach(scratch.carried, at), inclusive, exclusive);
        });
    return none;
  });
}

void sarek::scheduleCpuScan(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  const Operator &combine = loop.combine;
  unsigned width = Lanes::widthFor(loop, launcher.target), pointBytes = combine.bytes();
  for (Type type : loop.carriedTypes())
    pointBytes += scalarBytes(type);
  unsigned largestChunk = std::max(llvm::bit_floor(CpuTuning::scratchBytes / pointBytes), width);

  Scalar chunk = chunkSize(e, loop, width, largestChunk);
  Scalar chunks = e(loop.size).ceilDiv(chunk);
  Values handed = launcher.allocate(combine.types(), chunks);
  Value tasksDone = launcher.allocateZeros(e.getIndexType(), 1);

  chooseCachePolicy(e, loop, [&](bool bypassCache) {
    launcher.as("a scan in one pass, by chunks").tasks(chunks, [&] {
      Lanes lanes(e, width);
      Scratch scratch = {lanes.scratch(combine.types(), largestChunk + width),
                         lanes.scratch(loop.carriedTypes(), largestChunk)};
      Scalar task = e.fold<GlobalIdOp>(Axis::X), start = task * chunk;
      Scalar count = (e(loop.size) - start).min(chunk);

      beginChunk(lanes, loop, scratch, start, count);
      Values ofChunk = e.loadEach(scratch.prefixes, count + (width - 1));
      Values before = handOn(e, combine, task, ofChunk, handed, tasksDone);
      finishChunk(lanes, loop, scratch, start, count, before, bypassCache);
      if (bypassCache)
        e.make<FenceOp>(Scope::Device);
    });
  });
}
