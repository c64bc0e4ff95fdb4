// A map of several dimensions on a GPU. A thread takes several rows of one column. That keeps many
// loads in flight, and a stencil's reads from one row serve the next.
//
// Transposed reads are first made for a whole tile, with neighbouring threads on neighbouring rows,
// and reach their points through shared memory.
#include "Conversion/NestsToKernels/GridMap.h"

#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/Interior.h"
#include "Conversion/NestsToKernels/Rows.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

/// Long bodies are slow to compile many times, and gain little from it.
static int64_t mostCopiesOf(const GridMap &map) {
  constexpr unsigned mostUnrolledArithmetic = 1024;
  Cost cost = map.body.cost();
  return llvm::bit_floor(mostUnrolledArithmetic / (cost.arithmetic + 2 * cost.reads + 1));
}

static IRMapping runPoint(Emitter &e, const GridMap &map, ValueRange point, ValueRange known = {}) {
  IRMapping mapping = map.at(point, known);
  for (auto [value, output] : llvm::zip_equal(map.body.emit(e, mapping), map.outputs))
    e.make<memref::StoreOp>(value, output, point);
  return mapping;
}

static void launchColumns(Launcher &launcher, const GridMap &map, int64_t height) {
  Emitter &e = launcher.e;
  Values counts = map.tileCounts(e, height, 1);
  launcher.as("a thread for each strip of points");
  launcher.range(Values{e.product(counts)}, [&] {
    Values top = map.cornerOf(e, e.fold<GlobalIdOp>(Axis::X), counts, height, 1);
    Scalar left = map.rows(e) - top[map.rowDimension];
    Interior interior(e, map.loop, top, map.moved(e, top, height - 1, 0));
    auto whole = [&](bool isInterior) {
      for (int64_t down = 0; down < height; ++down)
        if (IRMapping copy = runPoint(e, map, map.moved(e, top, down, 0)); isInterior)
          interior.assumeIn(copy);
    };
    auto part = [&] {
      e.loop(0, left, 1, [&](Scalar down) { runPoint(e, map, map.moved(e, top, down, 0)); });
    };
    // A strip at the side is straight code too, since its whole block waits for it.
    e.when((left >= height) & interior.holds(), [&] { whole(true); },
           [&] { e.when(left < height, part, [&] { whole(false); }); });
  });
}

static void launchTransposed(Launcher &launcher, const GridMap &map) {
  Emitter &e = launcher.e;
  constexpr int64_t threads = GpuTuning::threads;
  const int64_t side = map.transposed.bytes() <= 4 && mostCopiesOf(map) >= 16 ? 64 : 32;
  // An odd pitch spreads both a row and a column over all banks.
  const int64_t pitch = side + 1, lines = threads / side;

  Values counts = map.tileCounts(e, side, side);
  launcher.as("a map through tiles in shared memory");
  launcher.grid(e.product(counts), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Values tile = block.share(map.transposed.types(), side * pitch);
    Values corner = map.cornerOf(e, block.id, counts, side, side);
    Scalar height = (map.rows(e) - corner[map.rowDimension]).min(side);
    Scalar width = (map.columns(e) - corner.back()).min(side);

    // Neighbouring threads take neighbours along the first of the two extents.
    auto sweep = [&](Scalar nearExtent, Scalar farExtent,
                     function_ref<void(Scalar, Scalar)> visit) {
      Scalar near = block.thread.mod(side), far = block.thread.floorDiv(side);
      auto whole = [&] {
        for (int64_t line = 0; line < side; line += lines)
          visit(near, far + line);
      };
      auto part = [&] { e.loop(far, farExtent, lines, [&](Scalar line) { visit(near, line); }); };
      e.when(near < nearExtent, [&] {
        if (mostCopiesOf(map) < side / lines)
          return part();
        e.when(farExtent.eq(side), whole, part);
      });
    };
    sweep(height, width, [&](Scalar down, Scalar across) {
      IRMapping mapping = map.at(map.moved(e, corner, down, across));
      e.storeEach(map.transposed.emit(e, mapping), tile, across * pitch + down);
    });
    block.barrier();
    sweep(width, height, [&](Scalar across, Scalar down) {
      runPoint(e, map, map.moved(e, corner, down, across), e.loadEach(tile, across * pitch + down));
    });
  });
}

void sarek::scheduleGpuGridMap(Launcher &launcher, const GridMap &map,
                               function_ref<void()> otherwise) {
  Emitter &e = launcher.e;
  // With a thread for each point, each of a few long rows would fetch the same lines again.
  auto narrow = [&] {
    e.when(
        map.columns(e) >= launcher.gpu.fewestThreads,
        [&] { scheduleStrips(launcher, map.loop, map.rowDimension); }, otherwise);
  };
  if (map.isTransposed())
    return e.when(
        map.rows(e).min(map.columns(e)) >= 12, [&] { launchTransposed(launcher, map); }, narrow);

  int64_t height = std::min<int64_t>(mostCopiesOf(map), 8);
  if (height < 2)
    return otherwise();
  e.when((map.rows(e) >= 2 * height) & (map.columns(e) >= 32),
         [&] { launchColumns(launcher, map, height); }, otherwise);
}
