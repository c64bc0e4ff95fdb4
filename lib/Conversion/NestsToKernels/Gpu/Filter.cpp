// A filter on a GPU, in one pass over memory.
//
// Each subgroup packs what it keeps of its part of a tile into shared memory. Look-back then tells
// it how much is kept before it, and it copies its part out in whole, aligned lines.
#include "Conversion/NestsToKernels/Filter.h"

#include "Conversion/NestsToKernels/Gpu/LookBack.h"

using namespace mlir;
using namespace sarek;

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

void sarek::scheduleGpuFilter(Launcher &launcher, const Filters &filters) {
  Emitter &e = launcher.e;
  constexpr unsigned threads = LookBackGrid::threads, sharedBytes = GpuTuning::filterSharedBytes;
  unsigned pointBytes = std::max<unsigned>(filters.bytes(), 4 * filters.all.size());
  LookBackGrid grid(launcher, filters.loop, filters.add, sharedBytes / threads / pointBytes);

  launcher.as("a filter in one pass, with look-back").grid(grid.blocks, threads, [&] {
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

    Values before = prefixOfSubgroup(block, filters.add, grid.words, counts);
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
