#include "Conversion/NestsToKernels/Gpu/SplitRows.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Analysis/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

static constexpr int64_t pointsPerPart = GpuTuning::pointsPerPart;

static Values foldStretch(ThreadBlock &block, const FlatLoop &loop, Scalar part, Scalar stretch) {
  Scalar first = part * stretch;
  return Team(block, block.threads).fold(loop, first, (block.e(loop.size) - first).min(stretch));
}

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
      Values total = foldStretch(block, loop, part, stretch);
      e.when(block.thread.eq(0), [&] { e.storeEach(total, partials, row * parts + part); });
    });
  });
  finishRows(launcher, rows, partials, parts);
}

void sarek::splitAmongThreads(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  Scalar count = e(rows.count), length = e(rows.length);
  Scalar stretch = length.ceilDiv(e.index(launcher.gpu.residentThreads).floorDiv(count).max(1))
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

/// Rows that do not overlap are together no longer than the largest array that they walk.
static Scalar largestArray(Emitter &e, const Rows &rows) {
  SetVector<Value> arrays;
  outermostLoopsIn(rows.loop).front().walk([&](memref::LoadOp load) {
    if (isDefinedOutside(load.getMemref(), rows.loop))
      arrays.insert(load.getMemref());
  });
  Scalar largest = e.index(0);
  for (Value array : arrays)
    largest = largest.max(e.product(e.dims(array)));
  return largest;
}

/// A listed row has more than two whole parts, so its last wastes at most half as much again. With
/// few, two more launches would cost more than they save.
static Scalar slotsFor(Emitter &e, const Rows &rows) {
  Scalar whole = largestArray(e, rows).floorDiv(pointsPerPart);
  return e.select(whole >= 8, whole + whole.floorDiv(2), 0);
}

LongRows::LongRows(Launcher &launcher, const Rows &rows)
    : launcher(launcher), e(launcher.e), rows(rows), capacity(slotsFor(e, rows)),
      owners(launcher.allocateZeros(e.getIndexType(), capacity)),
      parts(launcher.allocate(e.getIndexType(), capacity).front()),
      slotsTaken(launcher.allocateZeros(e.getI32Type(), capacity.min(1))) {}

Scalar LongRows::tryToList(Scalar number, Scalar length) {
  Scalar count = length.ceilDiv(pointsPerPart);
  auto list = [&] {
    Scalar first =
        e.fold<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, count.unsignedTo(e.getI32Type()),
                                    slotsTaken, Values{e.index(0)})
            .unsignedTo(e.getIndexType());
    Scalar fits = first + count <= capacity;
    e.loop(0, e.select(fits, count, 0), 1, [&](Scalar part) {
      e.store(number + 1, owners, first + part);
      e.store(part, parts, first + part);
    });
    return Values{fits};
  };
  auto leave = [&] { return Values{e.constant(0, e.getI1Type())}; };
  return e(e.choose((count > 2) & (count <= capacity), list, leave).front());
}

void LongRows::runAtOnce(ThreadBlock &block, Scalar number) {
  rows.finish(e, number, block.thread.eq(0), [&](const FlatLoop &loop) {
    return foldParts(e, loop.combine, e(loop.size).ceilDiv(pointsPerPart), [&](Scalar part) {
      return foldStretch(block, loop, part, e.index(pointsPerPart));
    });
  });
}

void LongRows::runListed(unsigned threads) {
  e.when(capacity.ne(0), [&] {
    Values partials = launcher.allocate(rows.totalTypes(), capacity);
    launcher.as("a block for each part of a long row").grid(capacity, threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      Scalar owner = e.load(owners, block.id);
      e.when(owner.ne(0), [&] {
        rows.begin(e, owner - 1, [&](const FlatLoop &loop) {
          Values total = foldStretch(block, loop, e.load(parts, block.id), e.index(pointsPerPart));
          e.when(block.thread.eq(0), [&] { e.storeEach(total, partials, block.id); });
        });
      });
    });
    launcher.as("a thread joins the parts of each long row").range(Values{capacity}, [&] {
      Scalar slot = e.fold<GlobalIdOp>(Axis::X), owner = e.load(owners, slot);
      auto join = [&](const FlatLoop &loop) {
        return foldParts(e, loop.combine, e(loop.size).ceilDiv(pointsPerPart),
                         [&](Scalar part) { return e.loadEach(partials, slot + part); });
      };
      e.when(owner.ne(0), [&] {
        e.when(e.load(parts, slot).eq(0), [&] { rows.finish(e, owner - 1, nullptr, join); });
      });
    });
  });
}
