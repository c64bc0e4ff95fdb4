// Rows on the CPU. A task takes some rows in turn, and runs each loop along a row in vectors. Rows
// that are short, or whose elements are far apart, go one to a lane instead.
#include "Conversion/NestsToKernels/Rows.h"
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sarek;

static Values laneOf(Emitter &e, ValueRange vectors, unsigned lane) {
  Values elements;
  for (Value vector : vectors)
    elements.push_back(e.make<vector::ExtractOp>(vector, lane));
  return elements;
}

/// The combination of all lanes, in order.
static Values reduceVector(Lanes &lanes, const Operator &combine, Values vectors) {
  if (combine.mayFail())
    return laneOf(lanes.e, lanes.scan(combine, vectors), lanes.width - 1);
  for (unsigned distance = 1; distance < lanes.width; distance *= 2)
    vectors = lanes.combine(combine, vectors, lanes.shuffle(vectors, vectors, [&](unsigned lane) {
      return lane ^ distance;
    }));
  return laneOf(lanes.e, vectors, 0);
}

static Values contribute(Lanes &lanes, const FlatLoop &loop, Scalar first, Value active) {
  Values contributions = lanes.run(active, {}, [&](Scalar lane, const Values &) {
    FlatLoop::Begun point = loop.begin(lanes.e, first + lane);
    loop.finish(lanes.e, first + lane, point.carried);
    return point.contribution;
  });
  return lanes.pad(contributions, active, loop.combine.neutral());
}

static Values reduceRow(Lanes &lanes, const FlatLoop &loop) {
  Emitter &e = lanes.e;
  const Operator &combine = loop.combine;
  // An operator that commutes is applied lane by lane, and the lanes meet only at the end.
  bool byLane = combine.isCommutative();
  auto pair = [&](const Values &left, const Values &right) {
    return byLane ? lanes.combine(combine, left, right) : combine(e, left, right);
  };
  auto vectorAt = [&](Scalar first, Value active) {
    Values vectors = contribute(lanes, loop, first, active);
    return byLane ? vectors : reduceVector(lanes, combine, vectors);
  };

  // Several vectors a step keep a cheap operator from waiting for its own last result.
  constexpr unsigned cheapArithmetic = 12;
  unsigned group = byLane && !loop.cost.hasLoop && loop.cost.arithmetic <= cheapArithmetic ? 4 : 1;
  unsigned step = group * lanes.width;
  Scalar grouped = e(loop.size).floorDiv(step) * step;
  Values sum = foldInBlocks(e, e.index(0), grouped, step,
                            byLane ? lanes.splat(combine.neutral()) : combine.neutral(), pair,
                            [&](Scalar first, const Values &before) {
                              SmallVector<Values> vectors;
                              for (unsigned i = 0; i < step; i += lanes.width)
                                vectors.push_back(vectorAt(first + i, nullptr));
                              return pair(before, combineAsTree(vectors, pair));
                            });
  sum = e.loop(grouped, loop.size, lanes.width, sum, [&](Scalar first, const Values &before) {
    return pair(before, vectorAt(first, (e(loop.size) - first).min(lanes.width)));
  });
  return byLane ? reduceVector(lanes, combine, sum) : sum;
}

static void scanRow(Lanes &lanes, const FlatLoop &loop) {
  Emitter &e = lanes.e;
  const Operator &combine = loop.combine;
  size_t count = combine.neutral().size();
  lanes.forEachVector(
      0, e(loop.size), lanes.splat(combine.neutral()),
      [&](Scalar first, Value active, const Values &before) {
        Values begun = lanes.run(active, {}, [&](Scalar lane, const Values &) {
          FlatLoop::Begun point = loop.begin(e, first + lane);
          return concatenate(point.contribution, point.carried);
        });
        Values scanned = lanes.scan(
            combine, lanes.pad(ValueRange(begun).take_front(count), active, combine.neutral()));
        Values inclusive = lanes.combine(combine, before, scanned);
        Values exclusive = lanes.shuffle(
            inclusive, before, [&](unsigned lane) { return lane == 0 ? lanes.width : lane - 1; });
        lanes.run(active, concatenate(inclusive, exclusive, ValueRange(begun).drop_front(count)),
                  [&](Scalar lane, const Values &elements) {
                    ValueRange all = elements;
                    return loop.finish(e, first + lane, all.drop_front(2 * count),
                                       all.take_front(count), all.slice(count, count));
                  });
        return lanes.combine(combine, before, lanes.shuffle(scanned, scanned, [&](unsigned) {
          return lanes.width - 1;
        }));
      });
}

static Values runAlongRow(Emitter &e, const Target &target, const FlatLoop &loop) {
  Lanes lanes(e, Lanes::widthFor(loop, target));
  if (loop.kind == FlatLoop::Kind::Reduce)
    return loop.resultsFrom(reduceRow(lanes, loop));
  if (loop.kind == FlatLoop::Kind::Scan)
    scanRow(lanes, loop);
  else
    lanes.forEachVector(0, e(loop.size), {}, [&](Scalar first, Value active, const Values &) {
      return contribute(lanes, loop, first, active);
    });
  return {};
}

void sarek::scheduleCpuRows(Launcher &launcher, const Rows &rows,
                            function_ref<void()> oneThreadEach) {
  Emitter &e = launcher.e;
  auto alongRows = [&] {
    constexpr int64_t pointsPerTask = 1 << 14, usualLength = 16, leastTasks = 256;
    Scalar length = rows.length ? e(rows.length).max(1) : e.index(usualLength);
    Scalar chunk =
        e.index(pointsPerTask).floorDiv(length).min(e(rows.count).floorDiv(leastTasks)).max(1);
    launcher.as("each row in vectors, several rows to a task");
    launcher.tasks(e(rows.count).ceilDiv(chunk), [&] {
      Scalar first = e.fold<GlobalIdOp>(Axis::X) * chunk;
      e.loop(first, (first + chunk).min(rows.count), 1, [&](Scalar row) {
        rows.emit(e, row, nullptr,
                  [&](FusedOp along) { return runAlongRow(e, launcher.target, FlatLoop(along)); });
      });
    });
  };
  if (!rows.length)
    return alongRows();

  const int64_t lanes = launcher.target.vectorBytes / 4;
  Scalar across = e(rows.length) < lanes / 2;
  if (!rows.isContiguous)
    across = across | (e(rows.count) >= lanes * 16);
  e.when(across, oneThreadEach, alongRows);
}
