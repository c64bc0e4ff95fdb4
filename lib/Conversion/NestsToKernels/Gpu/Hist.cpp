// A histogram with few bins on a GPU (Henriksen and others 2020).
//
// Each block updates copies of the bins in shared memory, up to one for each lane, so that lanes
// meet in neither a bin nor a bank. If not even one copy fits, the bins are cut into a few
// *windows*, and each point is visited by one block for each window; such blocks are neighbours, so
// most of them find the point in the cache.
#include "Conversion/NestsToKernels/Gpu/Tile.h"
#include "Conversion/NestsToKernels/Histogram.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

namespace {

class SharedCopies {
public:
  /// Shared memory has room for `capacity` bins of every histogram.
  SharedCopies(Launcher &launcher, const HistLoop &loop, unsigned capacity)
      : launcher(launcher), e(launcher.e), target(launcher.target), loop(loop), capacity(capacity),
        threads(launcher.gpu.histThreads), windows(loop.bins.ceilDiv(capacity)),
        span(loop.bins.ceilDiv(windows)),
        // A block must have far more points than bins, to pay for handing its bins on.
        slices(loop.points.ceilDiv((span * 32).max(loop.cost.hasLoop ? threads : threads * 16))
                   .min(launcher.gpu.histBlocks)),
        copies(e.index(1)) {
    for (unsigned count = 2; count <= target.subgroupSize; count *= 2)
      copies = e.select(span * count <= capacity, e.index(count), copies);
  }

  void run() {
    SmallVector<Values> partials;
    for (const Histogram &histogram : loop.histograms)
      partials.push_back(histogram.allowsAtomics(target)
                             ? Values()
                             : launcher.allocate(histogram.combine.types(), slices * loop.bins));

    launcher.as("copies of the bins in shared memory").grid(slices * windows, threads, [&] {
      ThreadBlock block(e, target, threads);
      Scalar slice = block.id.floorDiv(windows), firstBin = block.id.mod(windows) * span;
      SmallVector<Values> shared;
      for (const Histogram &histogram : loop.histograms) {
        shared.push_back(block.share(histogram.wordTypes(), capacity));
        Values neutral = histogram.pack(e, histogram.combine.neutral());
        e.loop(block.thread, span * copies, threads,
               [&](Scalar slot) { e.storeEach(neutral, shared.back(), slot); });
      }
      block.barrier();
      updateCopies(block, shared, slice, firstBin);
      block.barrier();
      for (auto [histogram, words, partial] : llvm::zip_equal(loop.histograms, shared, partials))
        handOn(block, histogram, words, partial, slice, firstBin);
    });

    for (auto [histogram, partial] : llvm::zip_equal(loop.histograms, partials))
      if (!partial.empty())
        histogram.mergeCopies(launcher, slices, [&](Scalar slice, Scalar bin) {
          return e.loadEach(partial, slice * loop.bins + bin);
        });
  }

private:
  Value slotOf(Scalar bin, Scalar copy) const {
    Type word = e.getI32Type();
    Scalar count = copies.unsignedTo(word);
    return (bin.unsignedTo(word) * count + (copy.unsignedTo(word) & (count - 1)))
        .unsignedTo(e.getIndexType());
  }

  void updateCopies(ThreadBlock &block, ArrayRef<Values> shared, Scalar slice, Scalar firstBin) {
    auto update = [&](unsigned number, Scalar, Scalar bin, const Values &values) {
      // There are so few bins that 32 bits hold their numbers.
      Type word = e.getI32Type();
      Scalar inWindow = bin.unsignedTo(word) - firstBin.unsignedTo(word);
      e.when(inWindow.isBelow(span.unsignedTo(word)), [&] {
        loop.histograms[number].updateWords(e, shared[number], slotOf(inWindow, block.lane),
                                            values);
      });
    };
    loop.rewrite(e, update, [&](const FlatLoop &flat) {
      auto visit = [](Tile tile) {
        tile.begin();
        tile.finishAll();
      };
      TileShape shape = TileShape::forLoop(flat, target, 16);
      unsigned tileSize = threads * shape.pointsPerThread();
      Scalar whole = Tile::countWhole(e, flat, tileSize) * tileSize;
      e.loop(slice * tileSize, whole, slices * tileSize, [&](Scalar first) {
        visit(
            Tile::whole(block, flat, shape, first + block.subgroup * (tileSize / block.subgroups)));
      });
      e.loop(whole + slice * threads, loop.points, slices * threads,
             [&](Scalar first) { visit(Tile::remainder(block, flat, first + block.thread)); });
    });
  }

  /// Combines the block's copies into the bins, or into its row of `partial` if there is one.
  void handOn(ThreadBlock &block, const Histogram &histogram, ValueRange words, ValueRange partial,
              Scalar slice, Scalar firstBin) {
    const Operator &combine = histogram.combine;
    e.loop(block.thread, span.min(histogram.count - firstBin), threads, [&](Scalar bin) {
      // Each lane starts at another copy, and so in another bank.
      Values all = e.loop(0, copies, 1, combine.neutral(), [&](Scalar copy, const Values &before) {
        Values packed = e.loadEach(words, slotOf(bin, copy + block.lane));
        return combine(e, before, histogram.unpack(e, packed));
      });
      if (!partial.empty())
        return e.storeEach(all, partial, slice * loop.bins + firstBin + bin);
      Scalar isUsed = e.constant(0, e.getI1Type());
      for (auto [value, neutral] : llvm::zip_equal(all, combine.neutral()))
        isUsed = isUsed | e.toBits(value).ne(e.toBits(neutral));
      e.when(isUsed, [&] { histogram.updateAtomically(e, firstBin + bin, all); });
    });
  }

  Launcher &launcher;
  Emitter &e;
  const Target &target;
  const HistLoop &loop;
  const unsigned capacity, threads;
  /// The bins in a window, and the blocks that share each window's points.
  const Scalar windows, span, slices;
  /// A power of two.
  Scalar copies;
};

} // namespace

Block *sarek::tryGpuCopies(Launcher &launcher, const HistLoop &loop) {
  const Target &target = launcher.target;
  constexpr unsigned reservedBytes = 256, leastPointsPerBin = 4, cheapArithmetic = 32;
  unsigned bytes = 0;
  for (const Histogram &histogram : loop.histograms) {
    if (!histogram.fitsWords(!target.isVulkan() || target.shader.sharedInt64Atomics))
      return nullptr;
    for (Type word : histogram.wordTypes())
      bytes += scalarBytes(word);
  }
  unsigned capacity = (target.sharedBytes - reservedBytes) / bytes;
  if (capacity == 0)
    return nullptr;
  bool mayRepeat =
      loop.destinations.empty() && !loop.cost.hasLoop && loop.cost.arithmetic <= cheapArithmetic;
  Scalar isFew = (loop.bins <= capacity * (mayRepeat ? 6 : 1)) &
                 (loop.bins <= loop.points.floorDiv(leastPointsPerBin));
  auto branch = launcher.e.make<scf::IfOp>(isFew, /*withElseRegion=*/true);
  launcher.e.setInsertionPoint(branch.thenYield());
  SharedCopies(launcher, loop, capacity).run();
  return branch.elseBlock();
}
