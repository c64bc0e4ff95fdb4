#include "Conversion/NestsToKernels/Gpu/SplitRows.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Builder/Blocks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

/// Every thread gets the combination of `count` of the `partials`, from `first`.
static Values joinParts(ThreadBlock &block, const Operator &combine, ValueRange partials,
                        Scalar first, Scalar count) {
  Emitter &e = block.e;
  Scalar each = count.ceilDiv(block.threads), own = block.thread * each;
  Values mine = foldParts(e, combine, (count - own).min(each),
                          [&](Scalar part) { return e.loadEach(partials, first + own + part); });
  return Team(block, block.threads).reduce(combine, mine);
}

/// `partials` has `parts` for one row after another.
static void finishRows(Launcher &launcher, const Rows &rows, ValueRange partials, Scalar parts) {
  Emitter &e = launcher.e;
  const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
  auto threadEach = [&] {
    launcher.as("a thread joins the parts of each row").range(Values{rows.count}, [&] {
      Scalar row = e.fold<GlobalIdOp>(Axis::X);
      rows.finish(e, row, nullptr, [&](const FlatLoop &loop) {
        return foldParts(e, loop.combine, parts,
                         [&](Scalar part) { return e.loadEach(partials, row * parts + part); });
      });
    });
  };
  auto blockEach = [&] {
    launcher.as("a block joins the parts of each row").grid(rows.count, threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      rows.finish(e, block.id, block.thread.eq(0), [&](const FlatLoop &loop) {
        return joinParts(block, loop.combine, partials, block.id * parts, parts);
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

namespace {

/// Pass `n` leaves the totals of the parts of a row's reduction or scan number `n`. The next pass
/// finishes that loop, and goes on through any maps. The last also stores the row's own results.
class Passes {
public:
  Passes(Launcher &launcher, const Rows &rows)
      : launcher(launcher), e(launcher.e), rows(rows), count(e(rows.count)),
        stretch(chooseStretch()), parts(e(rows.length).ceilDiv(stretch)) {
    for (FusedOp along : outermostLoopsIn(rows.loop))
      if (FlatLoop loop(along); loop.kind != Map)
        partials.push_back(launcher.allocate(loop.combine.types(), count * parts));
  }

  void launch() {
    const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
    launcher.as("a block for each part of a row, in a pass for each of its totals");
    scf::ForOp passes;
    e.loop(0, partials.size() + 1, 1, [&](Scalar pass) {
      passes = scf::getForInductionVarOwner(pass);
      Scalar blocks = count * parts;
      if (FlatLoop(outermostLoopsIn(rows.loop).back()).kind == Reduce)
        blocks = e.select(pass.eq(partials.size()), count, blocks);
      launcher.grid(blocks, threads, [&] {
        ThreadBlock block(e, launcher.target, threads);
        // A pass starts with what the one before it left in the cache.
        run(block, pass, e.select((pass & 1).eq(0), block.id, blocks - 1 - block.id));
      });
    });
    // An exported manifest can list launches, but not a loop.
    for (size_t pass = 0; pass <= partials.size(); ++pass)
      e.inlineBlock(*passes.getBody(), Values{e.index(pass)});
    passes.erase();
  }

private:
  using enum FlatLoop::Kind;

  Scalar chooseStretch() const {
    constexpr int64_t turn = int64_t{GpuTuning::threads} * GpuTuning::mapPointsPerThread;
    Scalar length = e(rows.length);
    Scalar filling = length.ceilDiv(e.index(launcher.gpu.residentBlocks).ceilDiv(count.max(1)));
    Scalar wanted =
        filling.min(GpuTuning::pointsPerPassPart).max(length.ceilDiv(GpuTuning::mostPassParts));
    return wanted.ceilDiv(turn) * turn;
  }

  void run(ThreadBlock &block, Scalar pass, Scalar place) {
    Team team(block, block.threads);
    Scalar row = place.mod(count), part = place.floorDiv(count), first = part * stretch;
    Scalar isLeader = pass.eq(partials.size()) & part.eq(0) & block.thread.eq(0);
    size_t reached = 0;
    rows.emit(e, row, isLeader, [&](FusedOp along) {
      FlatLoop loop(along);
      Values results;
      if (loop.kind == Map) {
        e.when(pass.eq(reached), [&] { team.foldPart(loop, part, stretch); });
        return results;
      }
      const Values &own = partials[reached];
      e.when(pass.eq(reached), [&] {
        Values total = team.foldPart(loop, part, stretch);
        e.when(block.thread.eq(0), [&] { e.storeEach(total, own, row * parts + part); });
      });

      ++reached;
      auto upTo = [&](Scalar end) { return joinParts(block, loop.combine, own, row * parts, end); };
      e.when(pass >= reached, [&] {
        if (loop.kind == Reduce)
          results = loop.resultsFrom(upTo(parts));
        else
          e.when(pass.eq(reached),
                 [&] { team.scan(loop, first, (first + stretch).min(loop.size), upTo(part)); });
        moveRestHere(e, along->getNextNode());
      });
      return results;
    });
  }

  Launcher &launcher;
  Emitter &e;
  const Rows &rows;
  Scalar count, stretch, parts;
  /// For each reduction or scan, the `parts` of one row after another.
  SmallVector<Values> partials;
};

} // namespace

void sarek::splitEachLoop(Launcher &launcher, const Rows &rows) { Passes(launcher, rows).launch(); }
