#include "Conversion/NestsToKernels/Gpu/UnevenRows.h"

#include "Conversion/NestsToKernels/Gpu/Team.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Blocks.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

//===----------------------------------------------------------------------===//
// The longest rows
//===----------------------------------------------------------------------===//

namespace {

/// A list with a slot for each part of each long row. If rows overlap, it may overflow, and then
/// none is split. So the grouping of a total never depends on which row was listed first.
class LongRows {
public:
  LongRows(Launcher &launcher, const Rows &rows)
      : launcher(launcher), e(launcher.e), rows(rows), capacity(slotsToMake()),
        owners(launcher.allocate(e.getIndexType(), capacity).front()),
        parts(launcher.allocate(e.getIndexType(), capacity).front()),
        slotsWanted(launcher.allocateZeros(e.getI32Type(), capacity.min(1))) {}

  void list() {
    Value count = e.select(capacity.ne(0), rows.count, 0);
    launcher.as("a thread lists the parts of each long row").range(count, [&] {
      Scalar row = e.fold<GlobalIdOp>(Axis::X), length = rows.emitLength(e, row);
      e.when(length > GpuTuning::longestPacked, [&] {
        // Once the list is full, the count goes no further, so it cannot wrap.
        e.when(e.fold<AtomicLoadOp>(e.getI32Type(), slotsWanted, Values{e.index(0)})
                       .unsignedTo(e.getIndexType()) <= capacity,
               [&] { add(row, partsOf(length)); });
      });
    });
  }

  /// In a later kernel: whether a row of this length is run from the list.
  Scalar takes(Scalar length) {
    return e(e.choose((length > GpuTuning::longestPacked) & capacity.ne(0),
                      [&] { return Values{slotsToRun().ne(0)}; },
                      [&] { return Values{e.constant(0, e.getI1Type())}; })
                 .front());
  }

  void run() {
    const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
    Values partials = launcher.allocate(rows.totalTypes(), capacity);
    Scalar blocks = capacity.min(launcher.gpu.stretchBlocks);
    launcher.as("a block for each part of a long row").grid(blocks, threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      e.loop(block.id, slotsToRun(), blocks, [&](Scalar slot) {
        rows.begin(e, e.load(owners, slot), [&](const FlatLoop &loop) {
          Values total =
              Team(block, threads).foldPart(loop, e.load(parts, slot), stretchOf(e(loop.size)));
          e.when(block.thread.eq(0), [&] { e.storeEach(total, partials, slot); });
        });
      });
    });
    launcher.as("a thread joins the parts of each long row").range(Values{capacity}, [&] {
      Scalar slot = e.fold<GlobalIdOp>(Axis::X);
      auto join = [&](const FlatLoop &loop) {
        return foldParts(e, loop.combine, partsOf(e(loop.size)),
                         [&](Scalar part) { return e.loadEach(partials, slot + part); });
      };
      e.when(slot < slotsToRun(), [&] {
        e.when(e.load(parts, slot).eq(0),
               [&] { rows.finish(e, e.load(owners, slot), nullptr, join); });
      });
    });
  }

private:
  /// Rows that do not overlap are together no longer than the largest array that they walk. If
  /// that is short, three more launches would cost more than they save.
  Scalar slotsToMake() {
    SetVector<Value> arrays;
    outermostLoopsIn(rows.loop).front().walk([&](memref::LoadOp load) {
      if (isDefinedOutside(load.getMemref(), rows.loop))
        arrays.insert(load.getMemref());
    });
    Scalar largest = e.index(0);
    for (Value array : arrays)
      largest = largest.max(e.product(e.dims(array)));
    Scalar slots = largest.floorDiv(GpuTuning::longestPacked);
    return e.select(largest > GpuTuning::longestUnsplit, slots, 0);
  }

  static Scalar stretchOf(Scalar length) {
    return length.ceilDiv(GpuTuning::mostParts).max(GpuTuning::pointsPerPart);
  }
  static Scalar partsOf(Scalar length) { return length.ceilDiv(stretchOf(length)); }

  void add(Scalar row, Scalar count) {
    Scalar first =
        e.fold<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, count.unsignedTo(e.getI32Type()),
                                    slotsWanted, Values{e.index(0)})
            .unsignedTo(e.getIndexType());
    e.loop(0, e.select(first + count <= capacity, count, 0), 1, [&](Scalar part) {
      e.store(row, owners, first + part);
      e.store(part, parts, first + part);
    });
  }

  Scalar slotsToRun() {
    Scalar wanted = e.load(slotsWanted, 0).unsignedTo(e.getIndexType());
    return e.select(wanted <= capacity, wanted, 0);
  }

  Launcher &launcher;
  Emitter &e;
  const Rows &rows;
  Scalar capacity;
  /// For each slot, its row and its part of that row.
  Value owners, parts;
  Value slotsWanted;
};

} // namespace

//===----------------------------------------------------------------------===//
// Packed rows
//===----------------------------------------------------------------------===//

/// What the regions of `op` use from around it that differs from row to row. That is what is made
/// in `row`, and its `indices` once it is emitted.
static Values rowValuesIn(Operation *op, Operation *row, ValueRange indices = {}) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return llvm::filter_to_vector(used, [&](Value value) {
    return (!isDefinedOutside(value, row) || llvm::is_contained(indices, value)) &&
           !matchPattern(value, m_Constant());
  });
}

/// Any lane must be able to run any row's point, even twice, and to combine any row's values.
static bool canPack(const Rows &rows) {
  FusedOp along = outermostLoopsIn(rows.loop).front();
  return rows.canSplit && !holds<memref::StoreOp, memref::AtomicRMWOp>(along) &&
         rows.haveOneOperator() && llvm::all_of(rowValuesIn(along, rows.loop), [](Value value) {
           return isScalar(value.getType());
         });
}

namespace {

/// The rows of a subgroup's lanes, end to end. A *place* counts their points from the first row's.
class Pack {
public:
  Pack(ThreadBlock &block, const FlatLoop &loop, Values rowValues, Scalar length)
      : block(block), e(block.e), loop(loop), rowValues(std::move(rowValues)), length(length),
        end(block.sumUpToLane(length)), start(end - length),
        size(e(block.broadcast(end, lanes() - 1).front())) {}

  /// Gives each lane the total of its own row.
  Values fold() {
    auto pair = [&](const Values &left, const Values &right) {
      return loop.combine(e, left, right);
    };
    auto round = [&](Scalar first, const Values &before) {
      // A lane that has failed a check may be gone, and what it knew of its row with it.
      Scalar isWhole = e.fold<BallotOp>(e.constant(1, e.getI1Type()))
                           .eq(llvm::maskTrailingOnes<uint64_t>(lanes()));
      return e.choose(isWhole, [&] { return runRound(first, before); }, [&] { return before; });
    };
    return foldInBlocks(e, e.index(0), size, int64_t{lanes()} * GpuTuning::packedTurns,
                        loop.combine.neutral(), pair, round);
  }

private:
  unsigned lanes() const { return block.subgroupSize; }

  Values shiftUp(ValueRange values, unsigned distance) {
    return llvm::map_to_vector(values, [&](Value value) -> Value {
      return e.make<ShuffleOp>(value.getType(), ShuffleMode::Up, value, e.index(distance));
    });
  }

  /// The first lane whose row ends past `place`, by bisection. Both count from the round's start.
  Scalar ownerOf(Scalar place, Scalar ownEnd) {
    Scalar owner = e.index(0);
    for (unsigned step = lanes() / 2; step != 0; step /= 2) {
      Scalar theirEnd = e(block.broadcast(ownEnd, owner + (step - 1)).front());
      owner = e.select(theirEnd <= place, owner + step, owner);
    }
    return owner;
  }

  /// Each lane gets the combination of its value with the `before` that precede it in its row.
  Values scanWithinRows(Values mine, Scalar before) {
    for (unsigned distance = 1; distance < lanes(); distance *= 2) {
      Values theirs = shiftUp(mine, distance);
      mine = e.choose(
          before >= distance, [&] { return loop.combine(e, theirs, mine); }, [&] { return mine; });
    }
    return mine;
  }

  Values runRound(Scalar first, Values total) {
    Type word = e.getI32Type();
    auto inRound = [&](Scalar place) {
      return (place - first).max(0).min(lanes() * GpuTuning::packedTurns).unsignedTo(word);
    };
    Scalar ownStart = inRound(start), ownEnd = inRound(end), last = inRound(size) - 1;
    Scalar lane = block.lane.unsignedTo(word);

    Values indices, neighbours;
    SmallVector<IRMapping, 0> mappings(GpuTuning::packedTurns);
    for (auto [turn, mapping] : llvm::enumerate(mappings)) {
      // Lanes past the end run the last point again, and join it to nothing.
      Scalar wanted = lane + turn * lanes(), place = wanted.min(last),
             owner = ownerOf(place, ownEnd);
      mapping.map(rowValues, block.broadcast(rowValues, owner));
      Scalar index =
          first + place.unsignedTo(e.getIndexType()) - block.broadcast(start, owner).front();
      indices.push_back(index);
      neighbours.push_back(e.select(wanted <= last, index.min(block.lane).unsignedTo(word), 0));
    }

    for (auto [turn, begun] :
         llvm::enumerate(loop.beginTogether(e, indices, std::move(mappings)))) {
      Values scanned = scanWithinRows(begun.contribution, e(neighbours[turn]));
      Scalar from = (ownStart - turn * lanes()).max(0), to = (ownEnd - turn * lanes()).min(lanes());
      Values ofTurn = block.broadcast(scanned, (to - 1).max(0).unsignedTo(e.getIndexType()));
      total = e.choose(
          from < to, [&] { return loop.combine(e, total, ofTurn); }, [&] { return total; });
    }
    return total;
  }

  ThreadBlock &block;
  Emitter &e;
  const FlatLoop &loop;
  Values rowValues;
  /// Of this lane's row, in places, and then of all rows.
  Scalar length, end, start, size;
};

} // namespace

static void schedulePacked(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  const unsigned threads = std::min(GpuTuning::packedThreads, launcher.target.maxBlockThreads);
  LongRows longRows(launcher, rows);
  longRows.list();
  launcher.as("a subgroup for as many rows as it has lanes, end to end");
  launcher.grid(e(rows.count).ceilDiv(threads), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Scalar own = block.id * threads + block.thread;
    // Spare lanes begin the last row again, so that they can join the shuffles.
    Values indices = delinearize(e, own.min(e(rows.count) - 1), FusedOp(rows.loop).getSizes());
    rows.emit(e, indices, nullptr, [&](FusedOp along) {
      FlatLoop loop(along);
      Scalar isMine = (own < rows.count) & ~longRows.takes(e(loop.size));
      Values total = Pack(block, loop, rowValuesIn(along, along->getParentOp(), indices),
                          e.select(isMine, loop.size, 0))
                         .fold();
      e.when(isMine, [&] { moveRestHere(e, along->getNextNode()); });
      return loop.resultsFrom(total);
    });
  });
  longRows.run();
}

//===----------------------------------------------------------------------===//
// A team for each row
//===----------------------------------------------------------------------===//

/// Calls `visit` with the number of each set bit of `lanes`.
static void forEachLane(Emitter &e, Value lanes, function_ref<void(Scalar)> visit) {
  e.loopWhile(
      lanes, [&](Values left) { return e(left[0]).ne(0); },
      [&](Values left) {
        visit(e.fold<math::CountTrailingZerosOp>(left[0]).unsignedTo(e.getIndexType()));
        return Values{e(left[0]) & (e(left[0]) - 1)};
      });
}

static void runAlone(Emitter &e, const Rows &rows, Scalar number) {
  if (llvm::any_of(outermostLoopsIn(rows.loop),
                   [](FusedOp along) { return !along.getOps<PrefixOp>().empty(); }))
    return rows.emitInSequence(e, number);
  rows.emit(e, number, nullptr, [&](FusedOp along) {
    FlatLoop loop(along);
    return loop.resultsFrom(foldAlone(e, loop, e.index(0), e.index(1), e(loop.size)));
  });
}

static void scheduleByLength(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  const unsigned threads = largestTeam(GpuTuning::threads, launcher.target);
  const int64_t longestForThread = launcher.target.subgroupSize,
                longestForSubgroup = GpuTuning::longestForSubgroup;
  launcher.as("a thread, subgroup or block for each row, by its length");
  launcher.grid(e(rows.count).ceilDiv(threads), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Scalar first = block.id * threads, own = first + block.thread, exists = own < rows.count;
    Scalar length = e(e.choose(
                           exists, [&] { return Values{rows.emitLength(e, own)}; },
                           [&] { return Values{e.index(0)}; })
                          .front());
    e.when(exists & (length <= longestForThread), [&] { runAlone(e, rows, own); });

    forEachLane(e, e.fold<BallotOp>((length > longestForThread) & (length <= longestForSubgroup)),
                [&](Scalar lane) {
                  Team(block, block.subgroupSize).runRow(rows, own - block.lane + lane);
                });

    Value longRows = block.share(e.getI64Type(), block.subgroups).front();
    Value lanes = e.fold<BallotOp>(length > longestForSubgroup);
    e.when(block.lane.eq(0), [&] { e.store(lanes, longRows, block.subgroup); });
    block.barrier();
    e.loop(0, block.subgroups, 1, [&](Scalar subgroup) {
      forEachLane(e, e.load(longRows, subgroup), [&](Scalar lane) {
        Team(block, threads).runRow(rows, first + subgroup * block.subgroupSize + lane);
      });
    });
  });
}

void sarek::scheduleUnevenRows(Launcher &launcher, const Rows &rows) {
  (canPack(rows) ? schedulePacked : scheduleByLength)(launcher, rows);
}
