// A filter on a GPU.
//
// Each subgroup packs what it keeps of its part of a tile into shared memory. Look-back then tells
// it how much is kept before it, and it copies its part out in whole, aligned lines. Where blocks
// may not wait for each other, a pass that only counts takes the place of look-back.
#include "Conversion/NestsToKernels/Filter.h"

#include "Conversion/NestsToKernels/Gpu/LookBack.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

static constexpr unsigned threads = LookBackGrid::threads;

/// Writes what this subgroup keeps to `packed` from `start`, and gives how much that is.
static Value pack(ThreadBlock &block, const Filter &filter, ArrayRef<SmallVector<Values>> runs,
                  ValueRange packed, Scalar start) {
  Emitter &e = block.e;
  Scalar end = start.unsignedTo(e.getI32Type());
  for (const SmallVector<Values> &run : runs) {
    Scalar ofRun = e.constant(0, e.getI32Type());
    for (const Values &point : run)
      ofRun = ofRun + filter.isKept(point);
    Scalar afterRun = end + block.sumUpToLane(ofRun), place = afterRun - ofRun;
    end = e(block.broadcast(afterRun, block.subgroupSize - 1).front());
    for (const Values &point : run) {
      e.when(e(filter.isKept(point)).ne(0), [&] {
        e.storeEach(filter.values(point), packed, place.unsignedTo(e.getIndexType()));
      });
      place = place + filter.isKept(point);
    }
  }
  return end.unsignedTo(e.getIndexType()) - start;
}

/// Copies `count` elements, of at most `capacity`, from `start` in `packed` to `first` in `into`.
static void copyOut(ThreadBlock &block, ValueRange packed, Scalar start, Scalar count,
                    unsigned capacity, ValueRange into, Scalar first) {
  Emitter &e = block.e;
  unsigned lanes = block.subgroupSize, linesAtOnce = std::min(capacity / lanes + 1, 8U);
  Type word = e.getI32Type();
  Scalar skew = first.mod(lanes);
  e.loop(0, capacity + lanes, linesAtOnce * lanes, [&](Scalar done) {
    e.when(done - skew < count, [&] {
      Scalar mine = done - skew + block.lane;
      for (unsigned line = 0; line < linesAtOnce; ++line) {
        unsigned ahead = line * lanes;
        e.when((mine.signedTo(word) + ahead).isBelow(count.signedTo(word)), [&] {
          e.storeEach(e.loadEach(packed, start + mine + ahead), into, first + mine + ahead);
        });
      }
    });
  });
}

/// Given what this subgroup keeps, tells what is kept before it. The block meets at a barrier in
/// it.
using CountBefore = function_ref<Values(ThreadBlock &, ValueRange)>;

static void launchPacking(Launcher &launcher, const Filters &filters, const TileGrid &grid,
                          CountBefore countBefore) {
  Emitter &e = launcher.e;
  launcher.grid(grid.blocks, threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    unsigned capacity = grid.tileSize / block.subgroups;
    Scalar start = block.subgroup * capacity;
    SmallVector<Values> packed;
    for (const Filter &filter : filters.all)
      packed.push_back(block.share(filter.types(), grid.tileSize));

    Values counts = grid.withTile(block, [&](Tile tile) {
      SmallVector<SmallVector<Values>> runs = tile.begin();
      tile.finishAll();
      Values kept;
      for (auto [filter, arrays] : llvm::zip(filters.all, packed))
        kept.push_back(pack(block, filter, runs, arrays, start));
      return kept;
    });

    Values before = countBefore(block, counts);
    Scalar isLast = block.id.eq(grid.blocks - 1) & block.thread.eq(threads - 1);
    for (size_t number = 0; number < counts.size(); ++number) {
      const Filter &filter = filters.all[number];
      Scalar first = e(before[number]), count = e(counts[number]);
      copyOut(block, packed[number], start, count, capacity, filter.into, first);
      for (Value total : filter.counts)
        e.when(isLast, [&] { e.store(first + count, total, 0); });
    }
  });
}

namespace {

/// What each filter keeps of each tile, and of each *group* of tiles, so that a block has few to
/// add.
class TileCounts {
public:
  TileCounts(Launcher &launcher, const Filters &filters, const TileGrid &grid)
      : e(launcher.e), add(filters.add), mayFail(filters.loop.cost.mayStopEarly()) {
    for (size_t number = 0; number < filters.all.size(); ++number) {
      ofTiles.append(launcher.allocate(e.getI32Type(), grid.blocks));
      ofGroups.push_back(launcher.allocateZeros(e.getI32Type(), grid.blocks.ceilDiv(group)));
    }
    launcher.as("the first pass of a filter").grid(grid.blocks, threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      Values mine =
          grid.withTile(block, [&](Tile tile) { return countOwn(filters, tile.begin()); });
      Values all = block.reduce(add, mine);
      e.when(block.thread.eq(0), [&] {
        for (auto [count, tiles, groups] : llvm::zip_equal(all, ofTiles, ofGroups)) {
          Value word = e(count).unsignedTo(e.getI32Type());
          e.store(word, tiles, block.id);
          e.make<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, word, groups,
                                      Values{block.id.floorDiv(group)});
        }
      });
    });
  }

  Values before(ThreadBlock &block, ValueRange ofSubgroup) {
    // The counts are not ones to trust if the first pass has failed.
    if (mayFail)
      e.make<PollOp>();
    Scalar ownGroup = block.id.floorDiv(group);
    Values mine = addUp(ofGroups, block.thread, ownGroup, threads, add.neutral());
    mine = addUp(ofTiles, ownGroup * group + block.thread, block.id, threads, mine);
    Values beforeBlock = block.reduce(add, mine);

    Values slots = block.share(add.types(), block.subgroups + 1);
    e.when(block.thread.eq(0), [&] { e.storeEach(beforeBlock, slots, 0); });
    e.when(block.lane.eq(0), [&] { e.storeEach(ofSubgroup, slots, block.subgroup + 1); });
    block.barrier();
    return addUp(slots, e.index(0), block.subgroup + 1, 1, add.neutral());
  }

private:
  static constexpr unsigned group = 4 * threads;

  Values countOwn(const Filters &filters, ArrayRef<SmallVector<Values>> runs) {
    return llvm::map_to_vector(filters.all, [&](const Filter &filter) -> Value {
      Scalar count = e.constant(0, e.getI32Type());
      for (const SmallVector<Values> &run : runs)
        for (const Values &point : run)
          count = count + filter.isKept(point);
      return count.unsignedTo(e.getIndexType());
    });
  }
  Values addUp(ValueRange buffers, Scalar from, Scalar to, unsigned step, ValueRange initial) {
    return e.loop(from, to, step, initial, [&](Scalar i, Values sums) {
      for (auto [sum, buffer] : llvm::zip_equal(sums, buffers))
        sum = e(sum) + e.load(buffer, i).unsignedTo(e.getIndexType());
      return sums;
    });
  }

  Emitter &e;
  const Operator &add;
  bool mayFail;
  Values ofTiles, ofGroups;
};

} // namespace

void sarek::scheduleGpuFilter(Launcher &launcher, const Filters &filters) {
  const Target &target = launcher.target;
  // With no look-back to make rare, a larger tile only keeps other blocks out.
  unsigned sharedBytes = GpuTuning::filterSharedBytes / (target.blocksMayWait ? 1 : 4);
  unsigned pointBytes = std::max<unsigned>(filters.bytes(), 4 * filters.all.size());
  unsigned points = std::max(sharedBytes / threads / pointBytes, 1U);
  if (target.blocksMayWait) {
    LookBackGrid grid(launcher, filters.loop, filters.add, points);
    return launchPacking(launcher.as("a filter in one pass, with look-back"), filters, grid,
                         [&](ThreadBlock &block, ValueRange counts) {
                           return prefixOfSubgroup(block, filters.add, grid.words, counts);
                         });
  }
  TileGrid grid(launcher.e, filters.loop, TileShape::forLoop(filters.loop, target, points),
                threads);
  TileCounts counts(launcher, filters, grid);
  launchPacking(launcher.as("the second pass of a filter"), filters, grid,
                [&](ThreadBlock &block, ValueRange own) { return counts.before(block, own); });
}
