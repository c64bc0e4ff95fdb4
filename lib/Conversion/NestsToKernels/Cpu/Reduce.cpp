// A reduction on the CPU, as one pairwise tree.
//
// Two vectors become one: lane by lane if the operator commutes, and otherwise by combining the
// even elements of the two with the odd ones, which keeps the order. A task halves groups of
// vectors as it computes them, then halves what it has stored until one vector is left. The task
// that finishes last combines the tasks' results. The tree depends only on the size, not on the
// threads.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

/// Leaves the combination of the first `count` vectors of `stored` in the first.
static void halveStored(Lanes &lanes, const Operator &combine, ValueRange stored, Scalar count) {
  Emitter &e = lanes.e;
  e.loopWhile(
      Values{count}, [&](Values left) { return e(left[0]) > 1; },
      [&](Values left) {
        lanes.store(lanes.splat(combine.neutral()), stored, e(left[0]) * lanes.width);
        Scalar pairs = e(left[0]).ceilDiv(2);
        e.loop(0, pairs * lanes.width, lanes.width, [&](Scalar at) {
          Values first = lanes.load(stored, at * 2);
          Values second = lanes.load(stored, at * 2 + lanes.width);
          lanes.store(lanes.merge(combine, first, second), stored, at);
        });
        return Values{pairs};
      });
}

/// The combination of the first `count` elements of `buffers`, at least one, which it overwrites.
static Values combineElements(Emitter &e, const Operator &combine, ValueRange buffers,
                              Scalar count) {
  e.loopWhile(
      Values{e.index(1)}, [&](Values distance) { return e(distance[0]) < count; },
      [&](Values distance) {
        Scalar step = e(distance[0]) * 2;
        e.loop(0, count - distance[0], step, [&](Scalar i) {
          Values left = e.loadEach(buffers, i), right = e.loadEach(buffers, i + distance[0]);
          e.storeEach(combine(e, left, right), buffers, i);
        });
        return Values{step};
      });
  return e.loadEach(buffers, 0);
}

static Values reduceChunk(Lanes &lanes, const FlatLoop &loop, unsigned group, ValueRange stored,
                          Scalar start, Scalar count) {
  Emitter &e = lanes.e;
  const Operator &combine = loop.combine;
  auto compute = [&](Scalar offset, Value active) {
    Values contributions = lanes.run(active, {}, [&](Scalar lane, const Values &) {
      Scalar index = start + offset + lane;
      FlatLoop::Begun point = loop.begin(e, index);
      e.storeEach(loop.finish(e, index, point.carried), loop.outputs, index);
      return point.contribution;
    });
    return lanes.pad(contributions, active, combine.neutral());
  };

  unsigned groupSize = group * lanes.width;
  Scalar groups = count.floorDiv(groupSize), grouped = groups * groupSize;
  // A core fetches two long runs of memory faster than one, so where the order is free, a group
  // reads from both halves. The chunks of narrower elements are too short for that.
  bool readsHalves =
      combine.isCommutative() && group > 1 && loop.streams.size() == 1 && combine.bytes() >= 4;
  unsigned runs = readsHalves ? 2 : 1;
  e.loop(0, groups, 1, [&](Scalar number) {
    SmallVector<Values> vectors;
    for (unsigned run = 0; run < runs; ++run)
      for (unsigned offset = 0; offset < groupSize / runs; offset += lanes.width)
        vectors.push_back(compute((groups * run + number) * (groupSize / runs) + offset, nullptr));
    Values halved = combineAsTree(vectors, [&](const Values &left, const Values &right) {
      return lanes.merge(combine, left, right);
    });
    lanes.store(halved, stored, number * lanes.width);
  });

  // At least one vector is left over, even if it is all neutral: an empty input needs a result too.
  Scalar leftOver = (count - grouped).floorDiv(lanes.width) + 1;
  e.loop(0, leftOver, 1, [&](Scalar number) {
    Scalar offset = grouped + number * lanes.width;
    lanes.store(compute(offset, (count - offset).min(lanes.width)), stored,
                (groups + number) * lanes.width);
  });
  halveStored(lanes, combine, stored, groups + leftOver);
  return combineElements(e, combine, stored, e.index(lanes.width));
}

void sarek::scheduleCpuReduce(Launcher &launcher, const FlatLoop &loop) {
  Emitter &e = launcher.e;
  constexpr unsigned groupArithmetic = 96;
  const Operator &combine = loop.combine;
  unsigned width = Lanes::widthFor(loop, launcher.target);
  unsigned group =
      loop.cost.hasLoop
          ? 1
          : llvm::bit_floor(std::clamp(groupArithmetic / (loop.cost.arithmetic + 1), 1U, 8U));
  unsigned storedVectors =
      std::max(llvm::bit_floor(CpuTuning::nearBytes / (width * combine.bytes())), 16U);

  Scalar chunk = chunkSize(e, loop, group * width, storedVectors * group * width);
  Scalar chunks = e(loop.size).ceilDiv(chunk).max(1);
  Values partials = launcher.allocate(combine.types(), chunks);
  Value arrivals = launcher.allocateZeros(e.getI64Type(), 1);

  launcher.as("a tree reduction in vectors, by chunks").tasks(chunks, [&] {
    Lanes lanes(e, width);
    Values stored = lanes.scratch(combine.types(), int64_t{storedVectors + group + 1} * width);
    Scalar task = e.fold<GlobalIdOp>(Axis::X), start = task * chunk;
    Scalar count = (e(loop.size) - start).min(chunk);
    e.storeEach(reduceChunk(lanes, loop, group, stored, start, count), partials, task);

    e.make<FenceOp>(Scope::Device);
    Scalar earlier = e.fold<memref::AtomicRMWOp>(
        arith::AtomicRMWKind::addi, e.constant(1, e.getI64Type()), arrivals, Values{e.index(0)});
    e.when(earlier.signedTo(e.getIndexType()).eq(chunks - 1), [&] {
      e.make<FenceOp>(Scope::Device);
      loop.storeTotals(e, combineElements(e, combine, partials, chunks));
    });
  });
}
