// A histogram with few bins on the CPU.
//
// The first task updates the bins themselves, and each other task a copy of its own. A task works
// out the bins and values of a batch of points with vectors, and then updates one bin after
// another.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Histogram.h"

using namespace mlir;
using namespace sarek;

/// Calls `update(histogram, bin, values)` for each point from `start` to `end` that has a bin.
static void forEachUpdate(Launcher &launcher, const HistLoop &loop, Scalar start, Scalar end,
                          function_ref<void(unsigned, Scalar, Values)> update) {
  Emitter &e = launcher.e;
  constexpr unsigned batch = 128;
  Lanes lanes(e, launcher.target.vectorBytes / 4);
  Values bins;
  SmallVector<Values> values;
  for (const Histogram &histogram : loop.histograms) {
    bins.append(lanes.scratch(e.getIndexType(), batch));
    values.push_back(lanes.scratch(histogram.combine.types(), batch));
  }

  e.loop(start, end, batch, [&](Scalar first) {
    Scalar count = (end - first).min(batch);
    auto record = [&](unsigned number, Scalar point, Scalar bin, const Values &inputs) {
      e.store(bin, bins[number], point - first);
      e.storeEach(inputs, values[number], point - first);
    };
    loop.rewrite(e, record, [&](const FlatLoop &flat) {
      lanes.forEachVector(0, count, {}, [&](Scalar offset, Value active, const Values &none) {
        return lanes.run(active, {}, [&](Scalar lane, const Values &) {
          Scalar point = first + offset + lane;
          e.storeEach(flat.finish(e, point, flat.begin(e, point).carried), flat.outputs, point);
          return none;
        });
      });
    });
    for (unsigned number = 0; number < bins.size(); ++number)
      e.loop(0, count, 1, [&](Scalar i) {
        Scalar bin = e.load(bins[number], i);
        e.when(bin >= 0, [&] { update(number, bin, e.loadEach(values[number], i)); });
      });
  });
}

static void runWithCopies(Launcher &launcher, const HistLoop &loop, Scalar tasks, Scalar stride) {
  Emitter &e = launcher.e;
  SmallVector<Values> copies;
  for (const Histogram &histogram : loop.histograms)
    copies.push_back(launcher.allocate(histogram.combine.types(), (tasks - 1) * stride));
  Scalar chunk = loop.points.ceilDiv(tasks);

  launcher.tasks(tasks, [&] {
    Scalar task = e.fold<GlobalIdOp>(Axis::X), mine = (task - 1) * stride;
    auto run = [&](bool isFirst) {
      forEachUpdate(launcher, loop, task * chunk, (task * chunk + chunk).min(loop.points),
                    [&](unsigned number, Scalar bin, const Values &values) {
                      const Histogram &histogram = loop.histograms[number];
                      if (isFirst)
                        return histogram.update(e, histogram.bins, bin, values);
                      histogram.update(e, copies[number], mine + bin, values);
                    });
    };
    e.when(
        task.eq(0), [&] { run(true); },
        [&] {
          Lanes lanes(e, 16);
          for (auto [histogram, copy] : llvm::zip_equal(loop.histograms, copies))
            e.loop(0, histogram.count, lanes.width, [&](Scalar bin) {
              lanes.store(lanes.splat(histogram.combine.neutral()), copy, mine + bin);
            });
          run(false);
        });
  });

  for (auto [histogram, copy] : llvm::zip_equal(loop.histograms, copies))
    histogram.mergeCopies(launcher, tasks - 1, [&](Scalar number, Scalar bin) {
      return e.loadEach(copy, number * stride + bin);
    });
}

Block *sarek::tryCpuCopies(Launcher &launcher, const HistLoop &loop) {
  Emitter &e = launcher.e;
  constexpr unsigned mostTasks = 128, leastWork = 1U << 16, pointsPerCopiedByte = 3;
  unsigned bytes = 0;
  for (const Histogram &histogram : loop.histograms)
    bytes += histogram.combine.bytes();
  // No two copies share a cache line.
  Scalar stride = loop.bins.ceilDiv(64) * 64;

  unsigned leastPoints = loop.cost.hasLoop ? 16 : (leastWork / (loop.cost.arithmetic + 1)) + 1;
  Scalar wanted = loop.points.ceilDiv(leastPoints).min(mostTasks).max(1);
  Scalar afforded = loop.points.floorDiv(pointsPerCopiedByte * bytes).floorDiv(stride) + 1;
  // Atomics are so much slower that two tasks without them keep up with many cores, unless the rest
  // of the body is slower still.
  unsigned enough = loop.cost.hasLoop ? mostTasks : 2 + (loop.cost.arithmetic / 16);
  return branchOff(e, afforded >= wanted.min(enough),
                   [&] { runWithCopies(launcher, loop, wanted.min(afforded), stride); });
}
