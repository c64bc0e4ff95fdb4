// A contraction on the CPU, after Goto and van de Geijn (2008). A task takes a tile of pairs. For
// each block of the depth it packs one operand into *panels* as wide as a few vectors, which stay
// in the second-level cache, and the other into one *strip* at a time. A strip and a panel meet in
// registers.
//
// Lanes run along the columns, where the results are neighbours, or along the rows if the columns
// are folded. Rows and columns past the end repeat the last one.
#include "Conversion/NestsToKernels/Contraction.h"

#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

using Side = Contraction::Side;
using enum Contraction::Side;

static constexpr int64_t stripHeight = CpuTuning::productRows, mostHeight = 44 * stripHeight;

namespace {

struct Shape {
  Shape(const Contraction &contraction, const Target &target)
      : across(contraction.fold ? Row : Column), down(contraction.fold ? Column : Row),
        lanes(target.vectorBytes / 4) {
    constexpr unsigned cheapArithmetic = 16, tileRowBytes = 1024;
    unsigned registers = CpuTuning(target).productVectors;
    unsigned bytes = llvm::bit_ceil(std::max(
        {contraction.reduction.combine.bytes(), contraction.operands[across].slice.bytes(), 4U}));
    panelWidth = contraction.arithmetic > cheapArithmetic
                     ? lanes
                     : std::max(registers * target.vectorBytes / bytes, lanes);
    width = tileRowBytes / bytes;
  }

  Side across, down;
  unsigned lanes, panelWidth, width;
};

/// A tile whose totals are kept on the stack, by rows of `shape.width`.
class PairTile {
public:
  PairTile(Emitter &e, const Contraction &contraction, Shape shape, ValueRange batch, Scalar left,
           Term widest)
      : left(left), width((e(contraction.operands[shape.across].size) - left).min(widest)), e(e),
        contraction(contraction), shape(shape), batch(batch), lanes(e, shape.lanes),
        panelLanes(e, shape.panelWidth), blockDepth(contraction.blockDepth),
        panels(lanes.scratch(contraction.operands[shape.across].slice.types(),
                             blockDepth * shape.width)),
        strip(lanes.scratch(contraction.operands[shape.down].slice.types(),
                            blockDepth * stripHeight)),
        totals(lanes.scratch(contraction.reduction.combine.types(), mostHeight * shape.width)) {}

  /// Along the depth from `start` to `end`.
  void reduce(Scalar top, Scalar height, Scalar start, Scalar end);
  Values totalsAt(Scalar down, Scalar across) const {
    return e.loadEach(totals, down * shape.width + across);
  }

  const Scalar left, width;

private:
  Values read(Side side, Scalar index, Scalar k) const {
    return contraction.read(e, side, batch, index.min(e(contraction.operands[side].size) - 1), k);
  }
  void packPanels(Scalar from, Scalar count);
  void packStrip(Scalar top, Scalar from, Scalar count);
  Values multiply(Scalar across, Scalar count);

  Emitter &e;
  const Contraction &contraction;
  Shape shape;
  Values batch;
  Lanes lanes, panelLanes;
  int64_t blockDepth;
  Values panels, strip, totals;
};

} // namespace

void PairTile::packPanels(Scalar from, Scalar count) {
  Scalar padded = width.ceilDiv(shape.panelWidth) * shape.panelWidth;
  auto placeOf = [&](Scalar across, Scalar k) {
    Scalar within = across.mod(shape.panelWidth);
    return (across - within) * blockDepth + k * shape.panelWidth + within;
  };
  if (contraction.operands[shape.across].isAlongDepth)
    return e.loop(0, padded, lanes.width, [&](Scalar across) {
      e.loop(0, count, lanes.width, [&](Scalar k) {
        lanes.storeTransposed(panels, placeOf(across, k), shape.panelWidth,
                              (count - k).min(lanes.width), [&](unsigned vector, Scalar lane) {
                                return read(shape.across, left + across + vector, from + k + lane);
                              });
      });
    });
  // The rows are short and far apart, so several at once keep more of them on their way.
  constexpr int64_t together = CpuTuning::streams / 2;
  e.loop(0, count, together, [&](Scalar first) {
    e.loop(0, padded, lanes.width, [&](Scalar across) {
      e.loop(first, (first + together).min(count), 1, [&](Scalar k) {
        Values vectors = lanes.run(nullptr, {}, [&](Scalar lane, const Values &) {
          return read(shape.across, left + across + lane, from + k);
        });
        lanes.store(vectors, panels, placeOf(across, k));
      });
    });
  });
}

void PairTile::packStrip(Scalar top, Scalar from, Scalar count) {
  e.loop(0, count, lanes.width, [&](Scalar k) {
    e.loop(0, stripHeight, 1, [&](Scalar down) {
      Values vectors =
          lanes.run((count - k).min(lanes.width), {}, [&](Scalar lane, const Values &) {
            return read(shape.down, top + down, from + k + lane);
          });
      lanes.store(vectors, strip, down * blockDepth + k);
    });
  });
}

/// A `minnumf` or `maxnumf` that starts from a number never gives NaN. It then needs no test for
/// one, and is one instruction instead of three. Gives `after`, or its equal without the test.
static Value withoutNaNTest(Emitter &e, Value after, Value before, Value neutral) {
  Operation *op = after.getDefiningOp();
  APFloat start(0.0);
  if (!isa_and_present<arith::MinNumFOp, arith::MaxNumFOp>(op) ||
      !llvm::is_contained(op->getOperands(), before) ||
      !matchPattern(neutral, m_ConstantFloat(&start)) || start.isNaN())
    return after;
  Value term = op->getOperand(op->getOperand(0) == before ? 1 : 0);
  auto beats = isa<arith::MinNumFOp>(op) ? arith::CmpFPredicate::OLT : arith::CmpFPredicate::OGT;
  return e.select(e.fold<arith::CmpFOp>(beats, term, before), term, before);
}

static Values withoutNaNTests(Emitter &e, Values after, ValueRange before, ValueRange neutral) {
  for (auto [total, previous, start] : llvm::zip_equal(after, before, neutral))
    total = withoutNaNTest(e, total, previous, start);
  return after;
}

/// The totals of the strip and one panel over this block, line by line.
Values PairTile::multiply(Scalar across, Scalar count) {
  const Values &starts = contraction.reduction.combine.neutral();
  Values line = panelLanes.splat(starts), neutral;
  for (int64_t down = 0; down < stripHeight; ++down)
    neutral.append(line);
  return e.loop(0, count, 1, neutral, [&](Scalar k, const Values &before) {
    Values panel = panelLanes.load(panels, across * blockDepth + k * shape.panelWidth);
    return panelLanes.run(nullptr, concatenate(before, panel), [&](Scalar, const Values &all) {
      std::array<Values, 2> operands;
      operands[shape.across] = ValueRange(all).take_back(panel.size());
      Values after;
      for (int64_t down = 0; down < stripHeight; ++down) {
        operands[shape.down] = e.loadEach(strip, k + down * blockDepth);
        ValueRange old = ValueRange(all).slice(after.size(), line.size());
        after.append(withoutNaNTests(
            e, contraction.accumulate(e, old, operands[Row], operands[Column]), old, starts));
      }
      return after;
    });
  });
}

void PairTile::reduce(Scalar top, Scalar height, Scalar start, Scalar end) {
  e.loop(start, end, blockDepth, [&](Scalar from) {
    Scalar count = (end - from).min(blockDepth);
    packPanels(from, count);
    e.loop(0, height, stripHeight, [&](Scalar down) {
      packStrip(top + down, from, count);
      e.loop(0, width, shape.panelWidth, [&](Scalar across) {
        Values block = multiply(across, count);
        auto keep = [&](bool isFirst) {
          for (int64_t line = 0; line < stripHeight; ++line) {
            Scalar at = (down + line) * shape.width + across;
            Values own = ValueRange(block).slice(line * totals.size(), totals.size());
            if (!isFirst)
              own = panelLanes.combine(contraction.reduction.combine, panelLanes.load(totals, at),
                                       own);
            panelLanes.store(own, totals, at);
          }
        };
        e.when(from.eq(start), [&] { keep(true); }, [&] { keep(false); });
      });
    });
  });
}

static void launchPairs(Launcher &launcher, const Contraction &contraction, Shape shape) {
  Emitter &e = launcher.e;
  // Tall tiles pack least, but there must be enough of them to share out.
  constexpr int64_t enoughTasks = 64, leastHeight = 8 * stripHeight;
  Scalar rows = e(contraction.operands[Row].size);
  Scalar tilesAcross = e(contraction.operands[Column].size).ceilDiv(shape.width);
  Scalar others = (e.product(contraction.batchSizes) * tilesAcross).max(1);
  Parts parts(launcher, contraction, others * rows.ceilDiv(2 * leastHeight), enoughTasks / 2);
  Scalar wanted =
      rows.ceilDiv(mostHeight).max(e.index(enoughTasks).ceilDiv(others * parts.count()));
  Scalar tileHeight = (rows.ceilDiv(wanted).ceilDiv(stripHeight) * stripHeight).max(leastHeight);

  Values counts = concatenate(contraction.batchSizes,
                              Values{parts.count(), rows.ceilDiv(tileHeight), tilesAcross});
  launcher.as("register tiles over packed operands");
  launcher.tasks(e.product(counts), [&] {
    Values batch = delinearize(e, e.fold<GlobalIdOp>(Axis::X), counts);
    Scalar left = e(batch.pop_back_val()) * shape.width, top = e(batch.pop_back_val()) * tileHeight;
    Scalar height = (rows - top).min(tileHeight), part = e(batch.pop_back_val());
    PairTile tile(e, contraction, shape, batch, left, shape.width);
    tile.reduce(top, height, parts.start(part), parts.end(part));

    Lanes lanes(e, shape.lanes);
    e.loop(0, height, 1, [&](Scalar down) {
      e.loop(0, tile.width, lanes.width, [&](Scalar across) {
        lanes.run((tile.width - across).min(lanes.width), {}, [&](Scalar lane, const Values &) {
          parts.finish(part, concatenate(batch, Values{top + down, left + across + lane}),
                       tile.totalsAt(down, across + lane));
          return Values();
        });
      });
    });
  });
  parts.join();
}

/// A task has some rows, and meets a part of the columns in order.
static void launchFolded(Launcher &launcher, const Contraction &contraction, Shape shape) {
  Emitter &e = launcher.e;
  const Operator &combine = contraction.fold->combine;
  constexpr int64_t enoughTasks = 32;
  Scalar rows = e(contraction.operands[Row].size), batches = e.product(contraction.batchSizes);
  Parts parts(launcher, contraction, batches * rows.ceilDiv(shape.width), enoughTasks, mostHeight);
  // Wide tiles pack least, but each thread needs some. No result depends on their width.
  Scalar tasks = e.fold<WorkerCountOp>(e.getIndexType()) * 2;
  Scalar share = (rows * batches * parts.count()).floorDiv(tasks).max(1);
  Scalar tileWidth = (share.ceilDiv(shape.panelWidth) * shape.panelWidth).min(shape.width);
  Values counts =
      concatenate(contraction.batchSizes, Values{parts.count(), rows.ceilDiv(tileWidth)});
  launcher.as("register tiles, with the reduction of each row");
  launcher.tasks(e.product(counts), [&] {
    Values batch = delinearize(e, e.fold<GlobalIdOp>(Axis::X), counts);
    Scalar left = e(batch.pop_back_val()) * tileWidth, part = e(batch.pop_back_val());
    PairTile tile(e, contraction, shape, batch, left, tileWidth);
    Lanes lanes(e, shape.panelWidth);
    Values folded = lanes.scratch(combine.types(), shape.width);
    auto forEachRow = [&](function_ref<void(Scalar)> body) {
      e.loop(0, tile.width, lanes.width, [&](Scalar first) {
        lanes.run((tile.width - first).min(lanes.width), {}, [&](Scalar lane, const Values &) {
          body(first + lane);
          return Values();
        });
      });
    };

    forEachRow([&](Scalar row) { e.storeEach(combine.neutral(), folded, row); });
    e.loop(parts.start(part), parts.end(part), mostHeight, [&](Scalar top) {
      Scalar height = (parts.end(part) - top).min(mostHeight);
      tile.reduce(top, height, e.index(0), e(contraction.reduction.size));
      forEachRow([&](Scalar row) {
        Values own = foldInBlocks(
            e, e.index(0), height, 1, combine.neutral(),
            [&](const Values &a, const Values &b) { return combine(e, a, b); },
            [&](Scalar column, const Values &before) {
              Values pair = contraction.finishPair(e, batch, left + row, top + column,
                                                   tile.totalsAt(column, row));
              return withoutNaNTests(e, combine(e, before, pair), before, combine.neutral());
            });
        e.storeEach(combine(e, e.loadEach(folded, row), own), folded, row);
      });
    });
    forEachRow([&](Scalar row) {
      parts.finish(part, concatenate(batch, Values{left + row}), e.loadEach(folded, row));
    });
  });
  parts.join();
}

void sarek::scheduleCpuContraction(Launcher &launcher, const Contraction &contraction,
                                   function_ref<void()> otherwise) {
  Emitter &e = launcher.e;
  // There are no registers to spare for these.
  if (!contraction.ofPair.ops.empty())
    return otherwise();
  Shape shape(contraction, launcher.target);
  Scalar across = e(contraction.operands[shape.across].size);
  Scalar down = e(contraction.operands[shape.down].size), depth = e(contraction.reduction.size);
  // Even a shallow one gains if packing spares its lanes a gather.
  int64_t leastDepth = !contraction.fold && contraction.operands[Column].isAlongDepth ? 2 : 4;
  Scalar suits = contraction.isAccurate(e) & (across >= 12) & (down >= 4) & (depth >= leastDepth);
  auto launch = contraction.fold ? launchFolded : launchPairs;
  e.when(suits, [&] { launch(launcher, contraction, shape); }, otherwise);
}
