// Rows on the CPU. A task takes some rows in turn, and runs each loop along a row in vectors. Rows
// that are short, or whose elements are far apart, go one to a lane instead.
//
// A reduction down the columns of a tall matrix is split into *parts*. A task sweeps a few lines of
// the matrix at a time, from side to side, so that it reads memory in order.
#include "Conversion/NestsToKernels/Rows.h"
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/Reuse.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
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

/// Runs one step in scalars, and adds it to `before`.
static Values foldStep(Emitter &e, const FlatLoop &loop, Scalar step, const Values &before) {
  FlatLoop::Begun point = loop.begin(e, step);
  loop.finish(e, step, point.carried);
  return loop.combine(e, before, point.contribution);
}

/// Gives a total for each lane if the operator commutes, and otherwise the row's.
static Values foldRow(Lanes &lanes, const FlatLoop &loop) {
  Emitter &e = lanes.e;
  const Operator &combine = loop.combine;
  // An operator that commutes is applied lane by lane, and the lanes meet only at the end.
  bool byLane = combine.isCommutative();
  auto pair = [&](const Values &left, const Values &right) {
    return byLane ? lanes.combine(combine, left, right) : combine(e, left, right);
  };
  auto totalOf = [&](ArrayRef<Values> vectors) {
    Values one = combineAsTree(vectors, [&](const Values &left, const Values &right) {
      return lanes.merge(combine, left, right);
    });
    return byLane ? one : reduceVector(lanes, combine, one);
  };

  // Several vectors a step keep a cheap operator from waiting for its own last result, and share
  // the shuffles of one that keeps its order.
  constexpr unsigned cheapArithmetic = 12;
  unsigned group = !loop.cost.hasLoop && loop.cost.arithmetic <= cheapArithmetic ? 4 : 1;
  unsigned step = group * lanes.width;
  Scalar grouped = e(loop.size).floorDiv(step) * step;
  Values sum = foldInBlocks(e, e.index(0), grouped, step,
                            byLane ? lanes.splat(combine.neutral()) : combine.neutral(), pair,
                            [&](Scalar first, const Values &before) {
                              SmallVector<Values> vectors;
                              for (unsigned i = 0; i < step; i += lanes.width)
                                vectors.push_back(contribute(lanes, loop, first + i, nullptr));
                              return pair(before, totalOf(vectors));
                            });
  return lanes.forEachVector(grouped, e(loop.size), sum,
                             [&](Scalar first, Value active, const Values &before) {
                               return pair(before, totalOf(contribute(lanes, loop, first, active)));
                             });
}

static Values reduceRow(Lanes &lanes, const FlatLoop &loop) {
  Values sum = foldRow(lanes, loop);
  return loop.combine.isCommutative() ? reduceVector(lanes, loop.combine, sum) : sum;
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

/// Whether a loop reads at places that it has read, as a sparse product does.
static bool gathers(FusedOp along) {
  auto isOwnLoad = [&](Operation *op) { return isa<memref::LoadOp>(op) && along->isAncestor(op); };
  return llvm::any_of(along.getOps<memref::LoadOp>(), [&](memref::LoadOp load) {
    return llvm::any_of(load.getIndices(),
                        [&](Value index) { return followsFrom(index.getDefiningOp(), isOwnLoad); });
  });
}

/// A light reduction that gathers gains too little from vectors to pay for the ends of most rows.
static Values runUnevenRow(Emitter &e, const Target &target, FusedOp along) {
  FlatLoop loop(along);
  auto inVectors = [&] { return runAlongRow(e, target, loop); };
  if (loop.kind != FlatLoop::Kind::Reduce || loop.cost.hasLoop ||
      loop.cost.arithmetic >= CpuTuning::longChain || !gathers(along))
    return inVectors();
  auto inScalars = [&] {
    return loop.resultsFrom(
        e.loop(0, loop.size, 1, loop.combine.neutral(),
               [&](Scalar step, const Values &before) { return foldStep(e, loop, step, before); }));
  };
  return e.choose(e(loop.size) <= CpuTuning::longestInScalars, inScalars, inVectors);
}

/// Whether a row has so much to do after its reduction that rows should do that side by side.
static bool hasLongEnding(const Rows &rows) {
  constexpr unsigned cheapArithmetic = 12;
  if (!rows.canSplit)
    return false;
  Cost cost;
  for (Operation *op = outermostLoopsIn(rows.loop).front(); (op = op->getNextNode());)
    cost.add(op);
  return cost.arithmetic > cheapArithmetic;
}

/// Whether the lanes' totals of many rows can be combined in one tree, which shares its shuffles.
static bool joinsLanesTogether(const Rows &rows) {
  if (!rows.canSplit || !rows.length)
    return false;
  FlatLoop loop(outermostLoopsIn(rows.loop).front());
  return loop.combine.isCommutative() && !loop.combine.mayFail() && rows.haveOneOperator();
}

/// Runs rows in groups of one for each lane: `fold(loop, place)` for each, and then all their
/// endings side by side, with the vectors that `totalsOf(height)` gives.
static void runInGroups(Lanes &lanes, const Rows &rows, Scalar first, Scalar end,
                        function_ref<void(const FlatLoop &, Scalar)> fold,
                        function_ref<Values(Scalar)> totalsOf) {
  Emitter &e = lanes.e;
  e.loop(first, end, lanes.width, [&](Scalar top) {
    Scalar height = (end - top).min(lanes.width);
    e.loop(0, height, 1, [&](Scalar down) {
      rows.begin(e, top + down, [&](const FlatLoop &loop) { fold(loop, down); });
    });
    lanes.run(height, totalsOf(height), [&](Scalar lane, const Values &total) {
      rows.finish(e, top + lane, nullptr, [&](const FlatLoop &) { return total; });
      return Values();
    });
  });
}

static void runRowsTogether(Emitter &e, const Target &target, const Rows &rows, Scalar first,
                            Scalar end) {
  FlatLoop along(outermostLoopsIn(rows.loop).front());
  Lanes lanes(e, Lanes::widthFor(along, target));
  const unsigned width = lanes.width;
  Values totals = lanes.scratch(rows.totalTypes(), int64_t{2} * width * width);
  auto fold = [&](const FlatLoop &loop, Scalar down) {
    lanes.store(foldRow(lanes, loop), totals, down * width);
  };
  runInGroups(lanes, rows, first, end, fold, [&](Scalar height) {
    e.loop(height, width, 1, [&](Scalar down) {
      lanes.store(lanes.splat(along.combine.neutral()), totals, down * width);
    });
    // Each pair of vectors gives a new one at the end of a queue, whose last holds a lane a row.
    e.loop(0, (width - 1) * width, width, [&](Scalar at) {
      Values left = lanes.load(totals, at * 2), right = lanes.load(totals, at * 2 + width);
      lanes.store(lanes.halve(along.combine, left, right), totals, at + width * width);
    });
    return lanes.load(totals, (2 * width - 2) * width);
  });
}

static void runRows(Emitter &e, const Target &target, const Rows &rows, Scalar first, Scalar end) {
  if (joinsLanesTogether(rows))
    return runRowsTogether(e, target, rows, first, end);
  if (!hasLongEnding(rows))
    return e.loop(first, end, 1, [&](Scalar row) {
      rows.emit(e, row, nullptr, [&](FusedOp along) {
        return rows.length ? runAlongRow(e, target, FlatLoop(along))
                           : runUnevenRow(e, target, along);
      });
    });

  Lanes lanes(e, target.vectorBytes / 4);
  Values totals = lanes.scratch(rows.totalTypes(), lanes.width);
  auto fold = [&](const FlatLoop &loop, Scalar down) {
    Lanes along(e, Lanes::widthFor(loop, target));
    e.storeEach(reduceRow(along, loop), totals, down);
  };
  runInGroups(lanes, rows, first, end, fold, [&](Scalar height) {
    return lanes.run(height, {},
                     [&](Scalar lane, const Values &) { return e.loadEach(totals, lane); });
  });
}

static void scheduleAlongRows(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  constexpr int64_t pointsPerTask = 1 << 14, usualLength = 16, leastTasks = 256;
  Scalar length = rows.length ? e(rows.length).max(1) : e.index(usualLength);
  Cost cost;
  for (FusedOp along : outermostLoopsIn(rows.loop))
    for (Operation &op : *along.getBody())
      cost.add(&op);
  int64_t leastPoints = leastPointsInTask(cost);
  Scalar chunk = e(rows.count).floorDiv(leastTasks).max(e.index(leastPoints).floorDiv(length));
  chunk = chunk.min(e.index(pointsPerTask).floorDiv(length)).max(1);
  launcher.as("each row in vectors, several rows to a task");
  Rows reusing = rows;
  reusing.loop = cast<FusedOp>(e.clone(*reusing.loop));
  reuseAlongRows(reusing.loop);
  launcher.tasks(e(rows.count).ceilDiv(chunk), [&] {
    Scalar first = e.fold<GlobalIdOp>(Axis::X) * chunk;
    runRows(e, launcher.target, reusing, first, (first + chunk).min(rows.count));
  });
  reusing.loop.erase();
}

namespace {

/// The rows as a grid: the last index counts its columns, and the others its lines.
class Columns {
public:
  /// Totals are combined by sweeps, by rounds of sweeps and by parts, to keep errors small.
  static constexpr int64_t sweep = CpuTuning::streams, round = 64 * sweep, leastPart = 16 * sweep;

  Columns(Launcher &launcher, const Rows &rows)
      : launcher(launcher), e(launcher.e), rows(rows), sizes(FusedOp(rows.loop).getSizes()),
        columns(e(sizes.pop_back_val())), lines(e.product(sizes)), length(e(rows.length)),
        lanes(e, launcher.target.vectorBytes / 4) {}

  void schedule();

private:
  /// How many totals a task has, at most.
  static constexpr int64_t mostTotals = 1024;

  void accumulate(const FlatLoop &loop, Scalar from, Scalar start, Scalar end, Scalar slot,
                  Scalar place);

  Launcher &launcher;
  Emitter &e;
  const Rows &rows;
  Values sizes;
  Scalar columns, lines, length;
  Lanes lanes;
  Values ofRound, partials;
};

} // namespace

/// Adds the sweep at `from` to the total of a row's part, which runs from `start` to `end`.
void Columns::accumulate(const FlatLoop &loop, Scalar from, Scalar start, Scalar end, Scalar slot,
                         Scalar place) {
  const Operator &combine = loop.combine;
  Scalar to = (from + sweep).min(end);
  Values total = e.loop(from, to, 1, combine.neutral(), [&](Scalar step, const Values &before) {
    return foldStep(e, loop, step, before);
  });
  auto after = [&](Value isFirst, ValueRange earlier, Scalar at) {
    return e.choose(
        isFirst, [&] { return total; }, [&] { return combine(e, e.loadEach(earlier, at), total); });
  };
  total = after((from - start).mod(round).eq(0), ofRound, slot);
  e.when((to - start).mod(round).eq(0) | to.eq(end),
         [&] { e.storeEach(after(from - start < round, partials, place), partials, place); },
         [&] { e.storeEach(total, ofRound, slot); });
}

void Columns::schedule() {
  Scalar width = columns.min(mostTotals), height = e.index(mostTotals).floorDiv(width);
  Values counts = {nullptr, lines.ceilDiv(height), columns.ceilDiv(width)};
  Scalar wanted = e.index(CpuTuning::tasksWithState).ceilDiv((e(counts[1]) * counts[2]).max(1));
  Scalar stretch = length.ceilDiv(wanted * leastPart) * leastPart, parts = length.ceilDiv(stretch);
  counts[0] = parts;
  partials = launcher.allocate(rows.totalTypes(), parts * rows.count);

  launcher.as("parts of columns, side by side in vectors").tasks(e.product(counts), [&] {
    Values task = delinearize(e, e.fold<GlobalIdOp>(Axis::X), counts);
    Scalar part = e(task[0]), top = e(task[1]) * height, left = e(task[2]) * width;
    Scalar start = part * stretch, end = (start + stretch).min(length);
    ofRound = lanes.scratch(rows.totalTypes(), mostTotals);
    auto sweepLine = [&](Scalar from, Scalar down) {
      Values outer = sizes.empty() ? Values() : delinearize(e, top + down, sizes);
      auto runVector = [&](Scalar first, Value active, const Values &) {
        return lanes.run(active, {}, [&](Scalar lane, const Values &) {
          Scalar across = first + lane, row = (top + down) * columns + left + across;
          rows.begin(e, concatenate(outer, Values{left + across}), [&](const FlatLoop &loop) {
            accumulate(loop, from, start, end, down * width + across, part * rows.count + row);
          });
          return Values();
        });
      };
      lanes.forEachVector(0, (columns - left).min(width), {}, runVector);
    };
    e.loop(start, end, sweep, [&](Scalar from) {
      e.loop(0, (lines - top).min(height), 1, [&](Scalar down) { sweepLine(from, down); });
    });
  });

  launcher.as("a lane joins the parts of each column").range(Values{rows.count}, [&] {
    Scalar row = e.fold<GlobalIdOp>(Axis::X);
    rows.finish(e, row, nullptr, [&](const FlatLoop &loop) {
      return foldParts(e, loop.combine, parts,
                       [&](Scalar part) { return e.loadEach(partials, part * rows.count + row); });
    });
  });
}

void sarek::scheduleCpuRows(Launcher &launcher, const Rows &rows,
                            function_ref<void()> oneThreadEach) {
  Emitter &e = launcher.e;
  auto alongRows = [&] { scheduleAlongRows(launcher, rows); };
  if (!rows.length)
    return alongRows();

  const int64_t lanes = launcher.target.vectorBytes / 4;
  auto acrossRows = [&] {
    ValueRange sizes = FusedOp(rows.loop).getSizes();
    if (sizes.size() == 1)
      return oneThreadEach();
    e.when(
        isNarrow(e, launcher.target, sizes[sizes.size() - 2], sizes.back()),
        [&] { scheduleStrips(launcher, rows.loop, sizes.size() - 1); }, oneThreadEach);
  };
  auto wholeRows = [&] {
    Scalar across = e(rows.length) <= std::max(lanes / 2, CpuTuning::longestAcross);
    if (!rows.isContiguous)
      across = across | (e(rows.count) >= lanes * 16);
    else if (rows.slides)
      across = across | (e(rows.count) >= e(rows.length) * (lanes * 16));
    e.when(across, acrossRows, alongRows);
  };
  if (!rows.canSplit || !readsColumns(rows.loop))
    return wholeRows();
  e.when((e(rows.length) >= 4 * Columns::sweep) &
             (e(FusedOp(rows.loop).getSizes().back()) >= CpuTuning::fewestColumns),
         [&] { Columns(launcher, rows).schedule(); }, wholeRows);
}
