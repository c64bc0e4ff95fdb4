#include "Conversion/NestsToKernels/Hist.h"

#include "Conversion/NestsToKernels/Histogram.h"
#include "Conversion/NestsToKernels/RadixSort.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

/// The combination of `values` with those of the points before this one, back to one that `starts`.
static Values prefixInRun(Emitter &e, const Operator &combine, Scalar point, Value starts,
                          ValueRange values, ValueRange neutral) {
  auto prefix =
      e.make<PrefixOp>(neutral.getTypes(), point, concatenate(Values{starts}, values), neutral);
  OpBuilder::InsertionGuard guard(e);
  Values sides = concatenate(neutral, neutral);
  Block *body = e.createBlock(&prefix.getRegion(), {}, ValueRange(sides).getTypes(),
                              SmallVector<Location>(sides.size(), e.getLoc()));
  ValueRange left = body->getArguments().take_front(neutral.size());
  ValueRange right = body->getArguments().take_back(neutral.size());
  Values earlier = e.select(right.front(), combine.neutral(), left.drop_front());
  e.make<YieldOp>(concatenate(Values{e(left.front()) | right.front()},
                              combine(e, earlier, right.drop_front())));
  return prefix.getResults().drop_front();
}

/// Combines `length` points into their bins. The first of `arrays` has each point's bin plus one.
static void sortAndReduce(Launcher &launcher, const Histogram &histogram, ValueRange arrays,
                          Scalar length) {
  Emitter &e = launcher.e;
  Scalar zeros = e.fold<math::CountLeadingZerosOp>(e.toBits(histogram.count));
  Values sorted = RadixSort(launcher, arrays, length, {.isUnsigned = true},
                            e.index(64) - zeros.unsignedTo(e.getIndexType()))
                      .run();
  Values neutral = concatenate(Values{e.constant(0, e.getI1Type())}, histogram.combine.neutral());

  FusedOp scan = emitFused(e, length, {}, [&](Values at) {
    Scalar point = e(at.front()), key = e.load(sorted.front(), point);
    Scalar starts = key.ne(e.load(sorted.front(), (point - 1).max(0)));
    // After a failed check, the keys may be anything.
    Scalar isKept = (key - 1).isBelow(histogram.count);
    Values values = e.select(isKept, e.loadEach(ValueRange(sorted).drop_front(), point),
                             histogram.combine.neutral());
    Values run = prefixInRun(e, histogram.combine, point, starts, values, neutral);
    Scalar ends =
        point.eq(length - 1) | key.ne(e.load(sorted.front(), (point + 1).min(length - 1)));
    e.when(isKept & ends, [&] { histogram.update(e, histogram.bins, key - 1, run); });
    return Values();
  });
  (launcher.target.isGpu() ? scheduleGpuScan : scheduleCpuScan)(launcher, FlatLoop(scan, {}));
  scan.erase();
}

/// Lowers an emit whose bins cannot be updated atomically.
static void lowerIndirectly(Launcher &launcher, FusedOp loop, const Histogram &histogram) {
  Emitter &e = launcher.e;
  const Target &target = launcher.target;
  EmitOp emit = histogram.emit;
  Scalar points = e.product(loop.getSizes()), usesWords = e.constant(0, e.getI1Type());

  Values words;
  if (histogram.fitsWords(!target.isVulkan() || target.shader.int64Atomics)) {
    usesWords = histogram.count <= points;
    Value count = e.select(usesWords, histogram.count, 0);
    words = launcher.allocate(histogram.wordTypes(), count);
    launcher.as("packing of the bins into words for atomics").range(count, [&] {
      e.storeEach(histogram.pack(e, histogram.combine.neutral()), words,
                  e.fold<GlobalIdOp>(Axis::X));
    });
  }
  Scalar listed = e.select(usesWords, e.index(0), points);
  Values list = concatenate(launcher.allocate(e.getIndexType(), listed),
                            launcher.allocate(histogram.combine.types(), listed));

  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPoint(emit);
  Scalar bin = histogram.binAt(e, emit.getAt());
  e.when(~usesWords, [&] {
    e.storeEach(concatenate(Values{bin + 1}, emit.getInputs()), list,
                positionOf(e, loop.getIndices(), loop.getSizes()));
  });
  if (!words.empty())
    e.when(usesWords & (bin >= 0), [&] { histogram.updateWords(e, words, bin, emit.getInputs()); });

  e.setInsertionPointAfter(loop);
  if (!words.empty())
    histogram.mergeCopies(launcher, usesWords.unsignedTo(e.getIndexType()), [&](Scalar, Scalar at) {
      return histogram.unpack(e, e.loadEach(words, at));
    });
  e.when(listed > 0, [&] { sortAndReduce(launcher, histogram, list, listed); });
}

/// Runs `loop` a small share of its points at a time, which bounds the memory for sorting them.
static void splitIntoBatches(Emitter &e, FusedOp loop) {
  constexpr unsigned batches = 64, leastPoints = 1U << 18;
  Scalar rows = e(loop.getSizes().front()), row = e.product(loop.getSizes().drop_front()).max(1);
  Scalar batch = rows.ceilDiv(batches).max(e.index(leastPoints).ceilDiv(row));
  e.loop(0, rows, batch, [&](Scalar first) {
    loop->setOperand(0, (rows - first).min(batch));
    loop->moveBefore(e.getInsertionBlock(), e.getInsertionPoint());
    Emitter inside(&loop.getBody()->front());
    Value index = loop.getIndices().front();
    auto whole = inside.make<arith::AddIOp>(index, first);
    index.replaceAllUsesExcept(whole, whole);
  });
  e.setInsertionPoint(loop);
}

bool sarek::tryHist(Launcher &launcher, FusedOp loop, ValueRange destinations) {
  Emitter &e = launcher.e;
  const Target &target = launcher.target;
  if (HistLoop::matches(loop)) {
    HistLoop whole(e, loop, destinations);
    if (!target.isGpu()) {
      scheduleCpuHist(launcher, whole);
      return true;
    }
    if (Block *otherwise = tryGpuCopies(launcher, whole)) {
      loop->moveBefore(otherwise->getTerminator());
      e.setInsertionPoint(loop);
    }
    auto isDirect = [&](const Histogram &histogram) { return histogram.allowsAtomics(target); };
    if (destinations.empty() && !llvm::all_of(whole.histograms, isDirect))
      splitIntoBatches(e, loop);
  }

  for (EmitOp emit : llvm::make_early_inc_range(loop.getOps<EmitOp>())) {
    if (!emit.hasOperator())
      continue;
    Histogram histogram(e, emit);
    if (histogram.allowsAtomics(target)) {
      Emitter inside(emit);
      Scalar bin = histogram.binAt(inside, emit.getAt());
      inside.when(bin >= 0, [&] { histogram.updateAtomically(inside, bin, emit.getInputs()); });
    } else {
      lowerIndirectly(launcher, loop, histogram);
    }
    emit.erase();
  }
  return false;
}
