// A histogram on the CPU, with no atomics: each bin that a task updates is its own.
//
// With few bins, the first task updates the bins themselves and each other task a copy. With many,
// the bins are cut into *buckets*. For one batch of points after another, tasks group their chunks
// by bucket, and then one task for each bucket applies its group from every chunk. Whole rows
// need no grouping: each task looks at the number of every row, and updates its share in vectors.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/ScatteredUpdates.h"
#include "Conversion/NestsToKernels/Histogram.h"
#include "Conversion/NestsToKernels/Slices.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Builder/Views.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

/// Runs `count` points from `first`, a vector at a time. `record` gets a point's offset from
/// `first`.
static void runPoints(Launcher &launcher, const HistLoop &loop, Scalar first, Scalar count,
                      HistLoop::Update record) {
  Emitter &e = launcher.e;
  Lanes lanes(e, launcher.target.vectorBytes / 4);
  auto update = [&](unsigned number, Scalar point, Scalar bin, const Values &values) {
    record(number, point - first, bin, values);
  };
  loop.rewrite(e, update, [&](const FlatLoop &flat) {
    lanes.forEachVector(0, count, {}, [&](Scalar offset, Value active, const Values &none) {
      return lanes.run(active, {}, [&](Scalar lane, const Values &) {
        Scalar point = first + offset + lane;
        e.storeEach(flat.finish(e, point, flat.begin(e, point).carried), flat.outputs, point);
        return none;
      });
    });
  });
}

static Values scratch(Emitter &e, TypeRange elements, int64_t count) {
  return Lanes(e, 1).scratch(elements, count);
}

/// Takes the number of a histogram, one of its bins, and values for that.
using BinUpdate = function_ref<void(unsigned, Scalar, Values)>;

/// Whether the body does so little that its values are best read straight into scalars.
static bool onlyReads(const HistLoop &loop) {
  constexpr unsigned addressing = 2;
  unsigned arithmetic = loop.cost.arithmetic;
  for (const Histogram &histogram : loop.histograms)
    arithmetic -= histogram.combine.arithmetic() + 1;
  return arithmetic <= addressing && !loop.cost.hasLoop && loop.destinations.empty() &&
         FusedOp(loop.loop).getSizes().size() == 1;
}

static void updateInScalars(Emitter &e, const HistLoop &loop, Scalar start, Scalar end,
                            BinUpdate update) {
  auto updateIfInside = [&](unsigned number, Scalar, Scalar bin, const Values &values) {
    e.when(bin.isBelow(loop.histograms[number].count), [&] { update(number, bin, values); });
  };
  loop.rewrite(e, updateIfInside, [&](const FlatLoop &flat) {
    forEachInGroups(e, start, end, [&](ArrayRef<Scalar> group) {
      Values points(group.begin(), group.end());
      for (auto [point, begun] : llvm::zip_equal(points, flat.beginTogether(e, points)))
        flat.finish(e, point, begun.carried);
    });
  });
}

/// Calls `update` for each point from `start` to `end` that has a bin.
static void forEachUpdate(Launcher &launcher, const HistLoop &loop, Scalar start, Scalar end,
                          BinUpdate update) {
  Emitter &e = launcher.e;
  if (onlyReads(loop))
    return updateInScalars(e, loop, start, end.max(start), update);

  constexpr unsigned batch = 128;
  Values bins;
  SmallVector<Values> values;
  for (const Histogram &histogram : loop.histograms) {
    bins.append(scratch(e, e.getIndexType(), batch));
    values.push_back(scratch(e, histogram.combine.types(), batch));
  }

  e.loop(start, end, batch, [&](Scalar first) {
    Scalar count = (end - first).min(batch);
    runPoints(launcher, loop, first, count,
              [&](unsigned number, Scalar offset, Scalar bin, const Values &inputs) {
                e.store(bin, bins[number], offset);
                e.storeEach(inputs, values[number], offset);
              });
    for (unsigned number = 0; number < bins.size(); ++number)
      forEachInGroups(e, 0, count, [&](ArrayRef<Scalar> group) {
        SmallVector<std::pair<Scalar, Values>> points;
        for (Scalar i : group)
          points.emplace_back(e.load(bins[number], i), e.loadEach(values[number], i));
        for (const auto &point : points)
          e.when(point.first >= 0, [&] { update(number, point.first, point.second); });
      });
  });
}

static void runWithCopies(Launcher &launcher, const HistLoop &loop, Scalar tasks, Scalar stride) {
  Emitter &e = launcher.e;
  SmallVector<Values> copies;
  for (const Histogram &histogram : loop.histograms)
    copies.push_back(launcher.allocate(histogram.combine.types(), (tasks - 1) * stride));
  Scalar chunk = loop.points.ceilDiv(tasks);

  launcher.as("a copy of the bins for each task").tasks(tasks, [&] {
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

namespace {

/// The points of one batch of one histogram, each chunk grouped by bucket. A point is its bin's
/// place in the bucket, and those of its values that are not the same at all points.
class Buckets {
public:
  static constexpr unsigned count = 64;
  /// A place in a bucket has 32 bits.
  static constexpr int64_t mostBins = int64_t{count} << 32;

  Buckets(Launcher &launcher, const Histogram &histogram, Scalar chunks, Scalar chunk)
      : e(launcher.e), histogram(histogram), chunk(chunk), shift(shiftFor(e, histogram.count)),
        types({e.getI32Type()}) {
    EmitOp emit = histogram.emit;
    for (auto [number, value] : llvm::enumerate(emit.getInputs()))
      if (!isDefinedOutside(value, emit->getParentOp())) {
        varying.push_back(number);
        types.push_back(value.getType());
      }
    grouped = launcher.allocate(types, chunks * chunk);
    starts = launcher.allocate(e.getIndexType(), chunks * (count + 1)).front();
  }

  /// Makes room in a task for the points of a chunk.
  void prepare(unsigned longestChunk) {
    recorded = scratch(e, types, longestChunk);
    buckets = scratch(e, e.getI8Type(), longestChunk).front();
  }

  /// A point with no bin goes to a last bucket, which nothing applies.
  void record(Scalar offset, Scalar bin, ValueRange values) const {
    Scalar bucket = bin >> shift;
    e.store(bucket.min(count).unsignedTo(e.getI8Type()), buckets, offset);
    Values point = {(bin - (bucket << shift)).unsignedTo(e.getI32Type())};
    for (unsigned number : varying)
      point.push_back(values[number]);
    e.storeEach(point, recorded, offset);
  }

  void group(Scalar task, Scalar points) const {
    Value next = scratch(e, e.getIndexType(), count + 1).front();
    auto advance = [&](ArrayRef<Scalar> group) {
      Values theirs = llvm::map_to_vector<6>(
          group, [&](Scalar point) -> Value { return e.load(buckets, point); });
      return takePlaces(e, next, theirs);
    };
    e.loop(0, count + 1, 1, [&](Scalar bucket) { e.store(e.index(0), next, bucket); });
    forEachInGroups(e, 0, points, advance);
    e.loop(0, count + 1, 1, task * chunk, [&](Scalar bucket, Values start) {
      Scalar size = e.load(next, bucket);
      e.store(start.front(), next, bucket);
      e.store(start.front(), starts, task * (count + 1) + bucket);
      return Values{size + start.front()};
    });
    forEachInGroups(e, 0, points, [&](ArrayRef<Scalar> group) {
      auto moved =
          llvm::map_to_vector(group, [&](Scalar point) { return e.loadEach(recorded, point); });
      for (auto [values, place] : llvm::zip_equal(moved, advance(group)))
        e.storeEach(values, grouped, place);
    });
  }

  void apply(Scalar bucket, Scalar chunks) const {
    EmitOp emit = histogram.emit;
    e.loop(0, chunks, 1, [&](Scalar task) {
      Scalar entry = task * (count + 1) + bucket;
      forEachInGroups(
          e, e.load(starts, entry), e.load(starts, entry + 1), [&](ArrayRef<Scalar> group) {
            for (const Values &point : llvm::map_to_vector(
                     group, [&](Scalar place) { return e.loadEach(grouped, place); })) {
              Values values = concatenate(emit.getInputs());
              for (auto [number, value] : llvm::zip_equal(varying, llvm::drop_begin(point)))
                values[number] = value;
              Scalar bin = (bucket << shift) + e(point.front()).unsignedTo(e.getIndexType());
              histogram.update(e, histogram.bins, bin, values);
            }
          });
    });
  }

private:
  /// The bits of a place in a bucket, which holds at least a cache line.
  static Scalar shiftFor(Emitter &e, Scalar bins) {
    Scalar last = e.toBits(bins.ceilDiv(count).max(64) - 1);
    return e.index(64) - e.fold<math::CountLeadingZerosOp>(last).unsignedTo(e.getIndexType());
  }

  Emitter &e;
  const Histogram &histogram;
  const Scalar chunk, shift;
  SmallVector<unsigned> varying;
  SmallVector<Type> types;
  Values grouped, recorded;
  Value starts, buckets;
};

} // namespace

static void runWithBuckets(Launcher &launcher, const HistLoop &loop, unsigned bytes,
                           unsigned leastPoints) {
  Emitter &e = launcher.e;
  constexpr unsigned batches = 16, leastBatch = 1U << 19, chunkBytes = 2 * CpuTuning::scratchBytes;
  unsigned longestChunk = std::max(llvm::bit_floor(chunkBytes / (bytes + 4)), 64U);
  Scalar batch = loop.points.ceilDiv(batches).max(leastBatch).min(loop.points);
  Scalar chunk = batch.ceilDiv(Buckets::count).max(leastPoints).min(longestChunk);
  SmallVector<Buckets, 1> all;
  for (const Histogram &histogram : loop.histograms)
    all.emplace_back(launcher, histogram, batch.ceilDiv(chunk), chunk);

  e.loop(0, loop.points, batch, [&](Scalar start) {
    Scalar points = (loop.points - start).min(batch), chunks = points.ceilDiv(chunk);
    launcher.as("a grouping of the values by ranges of bins");
    launcher.tasks(chunks, [&] {
      Scalar task = e.fold<GlobalIdOp>(Axis::X), mine = (points - task * chunk).min(chunk);
      for (Buckets &buckets : all)
        buckets.prepare(longestChunk);
      runPoints(launcher, loop, start + task * chunk, mine,
                [&](unsigned number, Scalar offset, Scalar bin, const Values &values) {
                  all[number].record(offset, bin, values);
                });
      for (const Buckets &buckets : all)
        buckets.group(task, mine);
    });
    launcher.as("a task for each range of bins");
    launcher.tasks(e.index(Buckets::count), [&] {
      for (const Buckets &buckets : all)
        buckets.apply(e.fold<GlobalIdOp>(Axis::X), chunks);
    });
  });
}

/// Whether each line of the loop's points goes to one row of the bins, column for column.
static bool emitsRows(const HistLoop &whole) {
  FusedOp loop = whole.loop;
  if (loop.getSizes().size() != 2 || whole.histograms.size() != 1 || !whole.destinations.empty() ||
      whole.histograms.front().combine.mayFail())
    return false;
  EmitOp emit = whole.histograms.front().emit;
  return emit.getAt().size() == 2 && emit.getAt()[1] == loop.getIndices()[1] &&
         Variation(loop, loop.getIndices()[1]).of(emit.getAt()[0]) == 0 &&
         Slice(opsBefore(emit), emit.getAt()[0]).isRepeatable();
}

static void runWithOwnedRows(Launcher &launcher, const HistLoop &whole) {
  Emitter &e = launcher.e;
  FusedOp loop = whole.loop;
  const Histogram &histogram = whole.histograms.front();
  EmitOp emit = histogram.emit;
  Variation variation(loop, loop.getIndices()[1]);
  Slice number = Slice::guarded(opsBefore(emit), emit.getAt()[0], [&](Operation *op) {
    return costOf(op).mayFail && variation.of(op) == 0;
  });
  Scalar columns = e(loop.getSizes()[1]);
  // Looking at a number costs far less than updating four columns.
  Scalar owners = e.select(columns >= 256, e.index(64), e.select(columns >= 64, e.index(16), 4));

  launcher.as("a task for each share of the rows of bins").tasks(owners, [&] {
    Scalar task = e.fold<GlobalIdOp>(Axis::X);
    Lanes lanes(e, launcher.target.vectorBytes / 4);
    auto runPoint = [&](Scalar line, Scalar column) {
      IRMapping mapping;
      mapping.map(loop.getIndices(), Values{line, column});
      for (Operation &op : loop.getBody()->without_terminator())
        if (&op != emit)
          e.clone(op, mapping);
      auto mapped = [&](Value value) { return mapping.lookupOrDefault(value); };
      Values at = llvm::map_to_vector<6>(emit.getAt(), mapped);
      e.when(isInside(e, at, histogram.sizes), [&] {
        histogram.update(e, histogram.bins, positionOf(e, at, histogram.sizes),
                         llvm::map_to_vector<6>(emit.getInputs(), mapped));
      });
      return Values();
    };
    e.loop(0, loop.getSizes()[0], 1, [&](Scalar line) {
      IRMapping mapping;
      mapping.map(loop.getIndices(), Values{line, e.index(0)});
      e.when((e(number.emit(e, mapping).front()) & (owners - 1)).eq(task), [&] {
        lanes.forEachVector(0, columns, {}, [&](Scalar first, Value active, const Values &) {
          return lanes.run(active, {}, [&](Scalar lane, const Values &) {
            return runPoint(line, first + lane);
          });
        });
      });
    });
  });
}

void sarek::scheduleCpuHist(Launcher &launcher, const HistLoop &loop) {
  Emitter &e = launcher.e;
  constexpr unsigned mostTasks = CpuTuning::tasksWithState, leastWork = 2 * CpuTuning::leastWork,
                     pointsPerCopiedByte = 3;
  unsigned bytes = 0;
  bool isExact = true;
  for (const Histogram &histogram : loop.histograms) {
    bytes += histogram.combine.bytes();
    isExact &= llvm::none_of(histogram.combine.types(), llvm::IsaPred<FloatType>);
  }
  // No two copies share a cache line.
  Scalar stride = loop.bins.ceilDiv(64) * 64;

  unsigned leastPoints = loop.cost.hasLoop ? 16 : (leastWork / (loop.cost.arithmetic + 1)) + 1;
  Scalar wanted = loop.points.ceilDiv(leastPoints).min(mostTasks).max(1);
  Scalar afforded = loop.points.floorDiv(pointsPerCopiedByte * bytes).floorDiv(stride) + 1;
  // Grouping is more work than a light body, which does better without it on fewer cores.
  Scalar enough = e.index(loop.cost.hasLoop ? mostTasks : 8 + (loop.cost.arithmetic / 8));
  // The way that floats are grouped shows in their totals, so it must not depend on the threads.
  Scalar tasks = wanted.min(afforded);
  if (isExact) {
    // Each thread gets as many copies as the others, and more than one only if they are cheap.
    Scalar workers = e.fold<WorkerCountOp>(e.getIndexType());
    enough = enough.min(workers);
    tasks = tasks.min(afforded.floorDiv(workers * 4).max(1) * workers);
  }
  auto withBuckets = [&] { runWithBuckets(launcher, loop, bytes, leastPoints); };
  auto withoutCopies = [&] {
    if (!emitsRows(loop))
      return withBuckets();
    e.when(
        e(FusedOp(loop.loop).getSizes()[1]) >= 16, [&] { runWithOwnedRows(launcher, loop); },
        withBuckets);
  };
  e.when((afforded >= wanted.min(enough)) | (loop.bins > Buckets::mostBins),
         [&] { runWithCopies(launcher, loop, tasks, stride); }, withoutCopies);
}
