// A map of several dimensions on the CPU. A task walks the rows of a tile in vectors; the
// vectoriser reads whole vectors wherever clamps and guards leave them whole. Large results bypass
// the cache.
//
// Transposed reads are first made for the whole tile, in squares that are turned in registers.
// A grid that is too narrow for either gives each lane a whole row or column.
#include "Conversion/NestsToKernels/GridMap.h"

#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/Sizing.h"
#include "Conversion/NestsToKernels/Interior.h"
#include "Conversion/NestsToKernels/Rows.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

static bool comparesIndices(Value condition) {
  Operation *op = condition.getDefiningOp();
  if (isa_and_present<arith::AndIOp, arith::OrIOp>(op))
    return op->getOperand(0).getDefiningOp<arith::CmpIOp>() ? comparesIndices(op->getOperand(0))
                                                            : comparesIndices(op->getOperand(1));
  return isa_and_present<arith::CmpIOp>(op) && op->getOperand(0).getType().isIndex();
}

/// Whether the body branches at its edges, as the adjoint of a stencil does for each neighbour.
static bool hasGuards(const GridMap &map) {
  return !map.isTransposed() && holds(map.loop, [](Operation *op) {
    return isa<scf::IfOp>(op) && comparesIndices(op->getOperand(0));
  });
}

/// A map of narrow elements alone has more lanes.
static unsigned laneBytes(const GridMap &map) {
  unsigned widest = 1;
  for (Value output : map.outputs)
    widest = std::max(widest, scalarBytes(getElementTypeOrSelf(output)));
  map.loop->walk(
      [&](memref::LoadOp load) { widest = std::max(widest, scalarBytes(load.getType())); });
  return std::min(widest, 4U);
}

/// Runs `count` points from `start`. `known(across)` gives the transposed reads, if there are any.
static void runRow(Lanes &lanes, const GridMap &map, ValueRange flatOutputs, ValueRange start,
                   Scalar count, bool bypassCache, function_ref<Values(Scalar)> known) {
  Emitter &e = lanes.e;
  Scalar first = positionOf(e, start, map.sizes);
  auto write = [&](Scalar across, Value active, const Interior *interior = nullptr) {
    lanes.write(
        flatOutputs, first + across, active, {}, bypassCache, [&](Scalar lane, const Values &) {
          IRMapping mapping = map.at(map.moved(e, start, 0, across + lane), known(across + lane));
          Values results = map.body.emit(e, mapping);
          if (interior)
            interior->assumeIn(mapping);
          return results;
        });
  };
  // No processor gathers narrow elements, as a partial vector at an edge would have to.
  auto writePart = [&](Scalar from, Scalar points) {
    if (laneBytes(map) == 4 || map.isTransposed())
      return write(from, points);
    e.loop(from, from + points, 1, [&](Scalar across) {
      IRMapping mapping = map.at(map.moved(e, start, 0, across));
      e.storeEach(map.body.emit(e, mapping), flatOutputs, first + across);
    });
  };
  // Whole vectors must be aligned, so a row may have a partial one at either end.
  Scalar head = ((e.index(0) - first) & (lanes.width - 1)).min(count);
  Scalar tail = (count - head).mod(lanes.width);
  writePart(e.index(0), head);
  if (!map.isTransposed()) {
    // One test serves all whole vectors but the first and the last.
    Scalar end = count - tail - lanes.width;
    Interior interior(e, map.loop, map.moved(e, start, 0, head + lanes.width),
                      map.moved(e, start, 0, end - 1));
    e.loop(head, count - tail, lanes.width, [&](Scalar across) {
      Scalar isInner = (across > head) & interior.holds();
      e.when(
          isInner & (across < end), [&] { write(across, nullptr, &interior); },
          [&] { write(across, nullptr); });
    });
  } else {
    e.loop(head, count - tail, lanes.width, [&](Scalar across) { write(across, nullptr); });
  }
  writePart(count - tail, tail);
}

static void launchTiles(Launcher &launcher, const GridMap &map, bool bypassCache) {
  Emitter &e = launcher.e;
  constexpr int64_t pointsPerTask = CpuTuning::mostPoints, transposedRowBytes = 1024;
  // Memory gives longer runs faster.
  const int64_t transposedHeight = bypassCache ? 256 : 128;
  const unsigned laneCount = launcher.target.vectorBytes / 4;
  // A line that is written partly past the cache and partly into it is very slow.
  const unsigned writtenLanes =
      (bypassCache ? CpuTuning::lineBytes : launcher.target.vectorBytes) / laneBytes(map);
  // So the side between two narrow tiles moves, in each row, to the start of the next vector.
  const int64_t mostSkew = bypassCache && map.isTransposed() ? writtenLanes - 1 : 0;
  const int64_t transposedWidth =
      transposedRowBytes / llvm::bit_ceil(std::max(map.transposed.bytes(), 4U));
  Scalar tileWidth = e.index(map.isTransposed() ? transposedWidth : pointsPerTask / 4);
  Scalar tileHeight = map.isTransposed()
                          ? e.index(transposedHeight)
                          : e.index(pointsPerTask).floorDiv(map.columns(e).min(tileWidth));
  Values counts = map.tileCounts(e, tileHeight, tileWidth), flatOutputs;
  for (Value output : map.outputs)
    flatOutputs.push_back(asOneRow(e, output, e.product(map.sizes)));

  launcher.as("a map in vectors, by tiles");
  launcher.tasks(e.product(counts), [&] {
    Lanes lanes(e, laneCount);
    Values corner = map.cornerOf(e, e.fold<GlobalIdOp>(Axis::X), counts, tileHeight, tileWidth);
    Scalar height = (map.rows(e) - corner[map.rowDimension]).min(tileHeight);
    Scalar left = e(corner.back()), rest = map.columns(e) - left;
    Scalar skew = e.select((map.columns(e) & mostSkew).eq(0), e.index(0), mostSkew);
    Scalar width = rest.min(tileWidth + skew);

    // The padding keeps the rows of a square in different sets of the cache.
    const int64_t pitch =
        (llvm::divideCeilSigned(transposedWidth + mostSkew, laneCount) | 1) * laneCount;
    Values tile = lanes.scratch(map.transposed.types(), transposedHeight * pitch);
    if (map.isTransposed())
      e.loop(0, width, laneCount, [&](Scalar across) {
        e.loop(0, height, laneCount, [&](Scalar down) {
          lanes.storeTransposed(tile, down * pitch + across, pitch, (height - down).min(laneCount),
                                [&](unsigned vector, Scalar lane) {
                                  IRMapping mapping = map.at(map.moved(
                                      e, corner, down + lane, (across + vector).min(width - 1)));
                                  return map.transposed.emit(e, mapping);
                                });
        });
      });

    Lanes rowLanes(e, writtenLanes);
    e.loop(0, height, 1, [&](Scalar down) {
      Scalar first = positionOf(e, map.moved(e, corner, down, 0), map.sizes);
      auto side = [&](Scalar across) {
        return (across + ((e.index(0) - first - across) & skew)).min(rest);
      };
      Scalar from = e.select(left.eq(0), e.index(0), side(e.index(0)));
      runRow(rowLanes, map, flatOutputs, map.moved(e, corner, down, from), side(tileWidth) - from,
             bypassCache,
             [&](Scalar across) { return e.loadEach(tile, down * pitch + from + across); });
    });
    if (bypassCache)
      e.make<FenceOp>(Scope::Device);
  });
}

void sarek::scheduleCpuGridMap(Launcher &launcher, const GridMap &map,
                               function_ref<void()> otherwise) {
  Emitter &e = launcher.e;
  // The inputs are taken to be as large as the outputs.
  Value isLarge = shouldBypassCache(e, e.product(map.sizes), map.outputs, map.outputs);
  auto bypassing = [&] { launchTiles(launcher, map, /*bypassCache=*/true); };
  auto cached = [&] { launchTiles(launcher, map, /*bypassCache=*/false); };

  auto wide = [&] {
    auto tiles = [&] { isLarge ? e.when(isLarge, bypassing, cached) : cached(); };
    if (hasGuards(map))
      return e.when(map.columns(e) >= 128, tiles, otherwise);
    if (!map.isTransposed())
      return isLarge ? e.when((map.columns(e) >= 128) & isLarge, bypassing, otherwise)
                     : otherwise();
    e.when(map.rows(e).min(map.columns(e)) >= CpuTuning(launcher.target).fewestLanes, tiles,
           [&] { scheduleStrips(launcher, map.loop, map.rowDimension); });
  };
  e.when(
      isNarrow(e, launcher.target, map.rows(e), map.columns(e)),
      [&] { scheduleStrips(launcher, map.loop, map.sizes.size() - 1); }, wide);
}
