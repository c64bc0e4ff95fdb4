#include "Conversion/NestsToKernels/Gpu/SplitRows.h"

#include "Conversion/NestsToKernels/Sequential.h"

using namespace mlir;
using namespace sarek;

/// `partials` has `parts` for one row after another.
static void finishRows(Launcher &launcher, const Rows &rows, ValueRange partials, Scalar parts) {
  Emitter &e = launcher.e;
  const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
  auto fold = [&](const FlatLoop &loop, Scalar first, Scalar count) {
    return foldParts(e, loop.combine, count,
                     [&](Scalar part) { return e.loadEach(partials, first + part); });
  };
  auto threadEach = [&] {
    launcher.as("a thread joins the parts of each row").range(Values{rows.count}, [&] {
      Scalar row = e.fold<GlobalIdOp>(Axis::X);
      rows.finish(e, row, nullptr,
                  [&](const FlatLoop &loop) { return fold(loop, row * parts, parts); });
    });
  };
  auto blockEach = [&] {
    launcher.as("a block joins the parts of each row").grid(rows.count, threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      Scalar each = parts.ceilDiv(threads), first = block.thread * each;
      rows.finish(e, block.id, block.thread.eq(0), [&](const FlatLoop &loop) {
        Values mine = fold(loop, block.id * parts + first, (parts - first).min(each));
        return Team(block, threads).reduce(loop.combine, mine);
      });
    });
  };
  e.when(parts <= 32, threadEach, blockEach);
}

void sarek::splitAmongBlocks(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
  // Each part is whole turns of a block's threads.
  const int64_t mostBlocks = launcher.gpu.rowPartBlocks, turn = int64_t{threads} * 8;
  Scalar count = e(rows.count), length = e(rows.length);
  Scalar stretch = length.ceilDiv(e.index(mostBlocks).ceilDiv(count.max(1)) * turn).max(1) * turn;
  Scalar parts = length.ceilDiv(stretch);
  Values partials = launcher.allocate(rows.totalTypes(), count * parts);

  launcher.as("a block for each part of a row").grid(count * parts, threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    // Rows that are interleaved in memory then share the cache.
    Scalar row = block.id.mod(count), part = block.id.floorDiv(count);
    rows.begin(e, row, [&](const FlatLoop &loop) {
      Values total = Team(block, threads).foldPart(loop, part, stretch);
      e.when(block.thread.eq(0), [&] { e.storeEach(total, partials, row * parts + part); });
    });
  });
  finishRows(launcher, rows, partials, parts);
}

void sarek::splitAmongThreads(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  Scalar count = e(rows.count), length = e(rows.length);
  Scalar stretch = length.ceilDiv(e.index(launcher.gpu.columnPartThreads).floorDiv(count).max(1))
                       .max(GpuTuning::fewestPointsPerPartial);
  Scalar parts = length.ceilDiv(stretch);
  Values partials = launcher.allocate(rows.totalTypes(), count * parts);

  launcher.as("a thread for each part of a row").range(Values{count * parts}, [&] {
    Scalar thread = e.fold<GlobalIdOp>(Axis::X);
    Scalar row = thread.mod(count), part = thread.floorDiv(count), first = part * stretch;
    rows.begin(e, row, [&](const FlatLoop &loop) {
      // Where the order is free, parts take turns, so that even a few rows coalesce.
      Values total = loop.combine.isCommutative()
                         ? foldAlone(e, loop, part, parts, (length - part).ceilDiv(parts))
                         : foldAlone(e, loop, first, e.index(1), (length - first).min(stretch));
      e.storeEach(total, partials, row * parts + part);
    });
  });
  finishRows(launcher, rows, partials, parts);
}
