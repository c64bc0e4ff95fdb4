// A contraction on a GPU. A block takes a tile of pairs, and each thread keeps the totals of
// several rows and columns in registers. The operands pass through shared memory a *step* of the
// depth at a time. The next step is fetched while this one is used, so a step needs one barrier.
//
// Rows and columns past the end repeat the last one, so only the results need guards. No access to
// a buffer is wider than an element, so any size and any layout run the same code.
#include "Conversion/NestsToKernels/Contraction.h"

#include "Conversion/NestsToKernels/Gpu/FoldedRows.h"
#include "Conversion/NestsToKernels/Gpu/HeldRows.h"
#include "Conversion/NestsToKernels/Versions.h"
#include "Dialect/Builder/Nests.h"

using namespace mlir;
using namespace sarek;

using Side = Contraction::Side;
using enum Contraction::Side;

/// The shortest step, whose elements fill a sector of memory.
static constexpr int64_t sectorElements = 8;

namespace {

/// How the rows of a tile, or its columns, are dealt out: thread `t` has `t`, `t + threads`, ...
struct Edge {
  int64_t length() const { return threads * points; }
  /// How many of a thread's points lie side by side in shared memory.
  int64_t run() const { return std::min(points, widestRun); }
  /// The padding puts neighbouring depths in different banks.
  int64_t pitch() const { return length() + widestRun; }

  int64_t threads, points;
  /// The elements of one access to shared memory.
  int64_t widestRun = 4;
};

struct Shape {
  int64_t threads() const { return edges[Row].threads * edges[Column].threads; }
  int64_t pairsPerThread() const { return edges[Row].points * edges[Column].points; }

  std::array<Edge, 2> edges;
  int64_t step = 16;
};

/// The totals of a thread are one list: by row, then column, then component.
class PairTile {
public:
  PairTile(ThreadBlock &block, const Contraction &contraction, Shape shape, ValueRange batch)
      : e(block.e), block(block), contraction(contraction), shape(shape), batch(batch),
        components(contraction.reduction.combine.neutral().size()) {
    for (Side side : {Row, Column})
      shared[side] = block.share(contraction.operands[side].slice.types(),
                                 2 * shape.step * shape.edges[side].pitch());
  }

  /// This thread's totals in the tile that starts at `row` and `column`, along the depth from
  /// `start`, which is at a whole block, to `stop`.
  Values reduce(Value row, Value column, Scalar start, Scalar stop);

  /// Which row, or column, is point `number` of this thread.
  Scalar indexOf(Side side, Term number) const {
    return e(first[side]) + threadAlong(side) + e.index(number) * shape.edges[side].threads;
  }

private:
  /// Two neighbours share their columns, since shared memory then serves both in one go.
  Scalar threadAlong(Side side) const {
    int64_t across = shape.edges[Column].threads;
    Scalar pair = block.thread.floorDiv(2);
    return side == Row ? pair.floorDiv(across) * 2 + block.thread.mod(2) : pair.mod(across);
  }
  Scalar offsetOf(Side side, Scalar slot, Scalar k) const {
    return k * shape.edges[side].pitch() + slot;
  }
  void forEachFetch(function_ref<void(Side, Scalar slot, Scalar k)> visit) const;
  Values fetch(Scalar from, bool isWhole) const;
  void stash(ValueRange fetched, Scalar base) const;
  SmallVector<Values> loadOperands(Side side, Scalar k) const;
  Values accumulate(ValueRange totals, Scalar k) const;
  Values runStep(ValueRange state, Scalar from, Scalar end) const;

  Emitter &e;
  ThreadBlock &block;
  const Contraction &contraction;
  Shape shape;
  Values batch;
  size_t components;
  std::array<Values, 2> shared;
  std::array<Value, 2> first;
  SmallVector<Values, 0> ofPairs;
};

} // namespace

/// Deals out the elements of a step, so that neighbouring threads read neighbouring memory.
void PairTile::forEachFetch(function_ref<void(Side, Scalar, Scalar)> visit) const {
  for (Side side : {Row, Column}) {
    int64_t length = shape.edges[side].length();
    bool alongDepth = contraction.operands[side].isAlongDepth;
    int64_t slots =
        std::min<int64_t>(alongDepth ? block.threads / sectorElements : block.threads, length);
    int64_t depths = block.threads / slots;
    Scalar slot = alongDepth ? block.thread.floorDiv(depths) : block.thread.mod(slots);
    Scalar k = alongDepth ? block.thread.mod(depths) : block.thread.floorDiv(slots);
    for (int64_t moreSlots = 0; moreSlots < length; moreSlots += slots)
      for (int64_t moreDepth = 0; moreDepth < shape.step; moreDepth += depths)
        visit(side, slot + moreSlots, k + moreDepth);
  }
}

Values PairTile::fetch(Scalar from, bool isWhole) const {
  Values fetched;
  forEachFetch([&](Side side, Scalar slot, Scalar k) {
    Edge edge = shape.edges[side];
    Scalar run = slot.floorDiv(edge.run());
    Scalar point = run.floorDiv(edge.threads) * edge.run() + slot.mod(edge.run());
    Scalar index = e(first[side]) + point * edge.threads + run.mod(edge.threads);
    fetched.append(
        contraction.read(e, side, batch, index.min(e(contraction.operands[side].size) - 1),
                         isWhole ? from + k : (from + k).min(e(contraction.reduction.size) - 1)));
  });
  return fetched;
}

/// `base` is 0 or a step, for the two halves of the shared arrays.
void PairTile::stash(ValueRange fetched, Scalar base) const {
  forEachFetch([&](Side side, Scalar slot, Scalar k) {
    size_t count = shared[side].size();
    e.storeEach(fetched.take_front(count), shared[side],
                base * shape.edges[side].pitch() + offsetOf(side, slot, k));
    fetched = fetched.drop_front(count);
  });
}

SmallVector<Values> PairTile::loadOperands(Side side, Scalar k) const {
  Edge edge = shape.edges[side];
  Scalar own = offsetOf(side, threadAlong(side) * edge.run(), k);
  SmallVector<Values> points;
  for (int64_t point = 0; point < edge.points; point += edge.run())
    points.append(block.loadShared(shared[side], own + point * edge.threads, edge.run()));
  return points;
}

Values PairTile::accumulate(ValueRange totals, Scalar k) const {
  SmallVector<Values> rows = loadOperands(Row, k), columns = loadOperands(Column, k);
  Values after;
  const Values *pair = ofPairs.begin();
  for (const Values &row : rows)
    for (const Values &column : columns)
      after.append(
          contraction.accumulate(e, totals.slice(after.size(), components), row, column, *pair++));
  return after;
}

/// The state is the totals, and then what was fetched for the next step.
Values PairTile::runStep(ValueRange state, Scalar from, Scalar end) const {
  Scalar next = from + shape.step, base = from & shape.step;
  Values totals = state.take_front(shape.pairsPerThread() * components);
  constexpr int64_t mostUnrolledArithmetic = 3072;
  if (shape.step * shape.pairsPerThread() * contraction.arithmetic <= mostUnrolledArithmetic)
    for (int64_t k = 0; k < shape.step; ++k)
      totals = accumulate(totals, base + k);
  else
    totals = e.loop(0, shape.step, 1, totals,
                    [&](Scalar k, const Values &before) { return accumulate(before, base + k); });

  // Even after the last step: LLVM would sink the arithmetic below a branch, away from its loads.
  Values stashed = state.drop_front(totals.size());
  stash(stashed, next & shape.step);
  block.barrier();
  // From the top of a step, a GPU's compiler would sink these loads to where they are used.
  Scalar afterNext = next + shape.step;
  totals.append(e.choose(
      afterNext < end, [&] { return fetch(afterNext, /*isWhole=*/true); },
      [&] { return stashed; }));
  return totals;
}

Values PairTile::reduce(Value row, Value column, Scalar start, Scalar stop) {
  first = {row, column};
  auto within = [&](Side side, int64_t point) {
    return indexOf(side, point).min(e(contraction.operands[side].size) - 1);
  };
  for (int64_t down = 0; down < shape.edges[Row].points; ++down)
    for (int64_t across = 0; across < shape.edges[Column].points; ++across)
      ofPairs.push_back(
          contraction.readOfPair(e, batch, within(Row, down), within(Column, across)));

  const Operator &combine = contraction.reduction.combine;
  Values neutral = combine.neutral(shape.pairsPerThread());

  Scalar zero = e.index(0), left = stop.mod(shape.step), end = stop - left;
  auto runSteps = [&](Scalar from, Scalar to, ValueRange fetched) {
    return e.loop(from, to, shape.step, concatenate(neutral, fetched),
                  [&](Scalar k, const Values &state) { return runStep(state, k, end); });
  };
  auto runBlock = [&](Scalar from, const Values &before) {
    const size_t count = neutral.size();
    Values own = runSteps(from, (from + contraction.blockDepth).min(end),
                          ValueRange(before).drop_front(count));
    return concatenate(combine.sideBySide(e, ValueRange(before).take_front(count), own),
                       ValueRange(own).drop_front(count));
  };

  auto runWholeSteps = [&] {
    stash(fetch(start, /*isWhole=*/true), zero);
    Values fetched = fetch((start + shape.step).min(end - shape.step), /*isWhole=*/true);
    block.barrier();
    Values state = contraction.rounds ? e.loop(start, end, contraction.blockDepth,
                                               concatenate(neutral, fetched), runBlock)
                                      : runSteps(start, end, fetched);
    state.truncate(neutral.size());
    return state;
  };
  Values totals = e.choose(end > start, runWholeSteps, [&] { return neutral; });

  e.when(left > 0, [&] { stash(fetch(end, /*isWhole=*/false), zero); });
  block.barrier();
  totals = e.loop(0, left, 1, totals,
                  [&](Scalar k, const Values &before) { return accumulate(before, k); });
  block.barrier();
  return totals;
}

/// `shape` with the longest step that shared memory holds, if there is one.
static std::optional<Shape> fit(Shape shape, const Contraction &contraction, const Target &target) {
  uint64_t bytesPerDepth = 0;
  for (Side side : {Row, Column}) {
    const Slice &operand = contraction.operands[side].slice;
    if (llvm::any_of(operand.types(), [](Type type) { return scalarBytes(type) == 8; }))
      shape.edges[side].widestRun = 2;
    bytesPerDepth += 2 * shape.edges[side].pitch() * operand.bytes();
  }
  if (bytesPerDepth * shape.step > target.sharedBytes && shape.step > sectorElements)
    shape.step /= 2;
  if (bytesPerDepth * shape.step > target.sharedBytes || shape.threads() > target.maxBlockThreads)
    return std::nullopt;
  return shape;
}

static Scalar tilesAlong(Emitter &e, const Contraction &contraction, Shape shape, Side side) {
  return e(contraction.operands[side].size).ceilDiv(shape.edges[side].length());
}

static Values tileCounts(Emitter &e, const Contraction &contraction, Shape shape) {
  return concatenate(contraction.batchSizes, Values{tilesAlong(e, contraction, shape, Row),
                                                    tilesAlong(e, contraction, shape, Column)});
}

/// With no `parts`, each tile runs the whole depth.
static void launchPairs(Launcher &launcher, const Contraction &contraction, Shape shape,
                        const Parts *parts = nullptr) {
  Emitter &e = launcher.e;
  Values counts = tileCounts(e, contraction, shape);
  if (parts)
    counts.insert(counts.end() - 2, parts->count());
  launcher.as("tiles in shared memory and registers");
  launcher.grid(e.product(counts), shape.threads(), [&] {
    ThreadBlock block(e, launcher.target, shape.threads());
    Values batch = delinearize(e, block.id, counts);
    Scalar firstColumn = e(batch.pop_back_val()) * shape.edges[Column].length();
    Scalar firstRow = e(batch.pop_back_val()) * shape.edges[Row].length();
    Scalar part = parts ? e(batch.pop_back_val()) : e.index(0);
    PairTile tile(block, contraction, shape, batch);
    Values all = tile.reduce(firstRow, firstColumn, parts ? parts->start(part) : e.index(0),
                             parts ? parts->end(part) : e(contraction.reduction.size));

    // Each turn finishes the first row of totals and moves the others up, as registers have no
    // addresses.
    int64_t rows = shape.edges[Row].points;
    e.loop(0, rows, 1, all, [&](Scalar number, Values totals) {
      Scalar row = tile.indexOf(Row, number);
      for (int64_t point = 0; point < shape.edges[Column].points; ++point) {
        Scalar column = tile.indexOf(Column, point);
        e.when((row < contraction.operands[Row].size) &
                   (column < contraction.operands[Column].size),
               [&] {
                 if (parts)
                   parts->finish(part, concatenate(batch, Values{row, column}),
                                 contraction.reduction.combine.pick(totals, point));
                 else
                   contraction.finishPair(e, batch, row, column,
                                          contraction.reduction.combine.pick(totals, point));
               });
      }
      std::ranges::rotate(totals, totals.begin() + std::ssize(totals) / rows);
      return totals;
    });
  });
}

static unsigned registersPerPair(const Contraction &contraction) {
  return llvm::divideCeil(contraction.reduction.combine.bytes(), 4) * (contraction.rounds ? 2 : 1) +
         llvm::divideCeil(contraction.ofPair.bytes(), 4);
}

/// Large tiles run in waves, and are a fifth faster than medium ones. A lone wave may leave a third
/// of the device idle, since medium tiles would then be split along the depth.
static Scalar fillsDevice(Launcher &launcher, const Contraction &contraction, Shape large) {
  Scalar tiles = launcher.e.product(tileCounts(launcher.e, contraction, large));
  const int64_t wave = launcher.gpu.largeTileThreads / large.threads();
  return (tiles >= wave * 2 / 3) &
         ((tiles <= wave) | (tiles * 5 >= tiles.ceilDiv(wave) * (wave * 4)));
}

static void scheduleFolded(Launcher &launcher, const Contraction &contraction,
                           function_ref<void()> otherwise) {
  Emitter &e = launcher.e;
  Scalar rows = e(contraction.operands[Row].size), columns = e(contraction.operands[Column].size);
  Scalar depth = e(contraction.reduction.size);
  constexpr int64_t width = 16;
  // With two rows, each column that is read from shared memory serves twice.
  const int64_t count = registersPerPair(contraction) <= 2 && contraction.arithmetic <= 4 ? 2 : 1;
  std::optional<Shape> shape =
      fit({{{{FoldedRows::threads, count}, {1, width}}}, 16 / count}, contraction, launcher.target);
  if (!shape)
    return otherwise();

  auto launch = [&] {
    launcher.as("tiles in shared memory and registers, with the reduction of each row");
    FoldedRows::launch(launcher, contraction, count, width, [&](const FoldedRows &own) {
      PairTile tile(own.block, contraction, *shape, own.batch);
      own.run([&](Scalar column) {
        return own.add(own.neutral(), tile.reduce(own.first, column, e.index(0), depth), column);
      });
    });
  };
  // Few rows leave most of a block idle, which still beats a thread for each long reduction.
  Scalar suits = (columns >= 4) & ((rows >= 64) | ((rows >= 4) & (depth >= 64)));
  scheduleHeldRows(launcher, contraction, suits, [&] {
    e.when(suits & contraction.isAccurate(e) & (depth >= 8), launch, otherwise);
  });
}

void sarek::scheduleGpuContraction(Launcher &launcher, const Contraction &contraction,
                                   function_ref<void()> otherwise) {
  if (contraction.fold)
    return scheduleFolded(launcher, contraction, otherwise);
  Emitter &e = launcher.e;
  const Target &target = launcher.target;
  Scalar rows = e(contraction.operands[Row].size), columns = e(contraction.operands[Column].size);
  Scalar canTile = contraction.isAccurate(e) & (e(contraction.reduction.size) >= 2);

  auto square = [&](int64_t points, int64_t step = Shape().step) {
    return fit({{{{16, points}, {16, points}}}, step}, contraction, target);
  };
  unsigned registers = registersPerPair(contraction);
  unsigned operandBytes =
      contraction.operands[Row].slice.bytes() + contraction.operands[Column].slice.bytes();
  std::optional<Shape> tiny = square(1, 32), small = square(2), medium, large;
  if (!small || !tiny)
    return otherwise();
  if (registers <= 8 && contraction.arithmetic <= 32)
    medium = square(4);
  // Vulkan's compiler needs more registers, and has none left for a long step of wide operands.
  const int64_t wideStep = target.isVulkan() ? sectorElements : Shape().step;
  if (registers <= 2 && operandBytes <= 8 && contraction.arithmetic <= 4)
    large = square(8);
  else if (registers <= 4 && operandBytes <= 16 && contraction.arithmetic <= 4)
    large = fit({{{{16, 8}, {8, 4}}}, wideStep}, contraction, target);

  auto launchInParts = [&](Shape shape, int64_t blocks) {
    Parts parts(launcher, contraction, e.product(tileCounts(e, contraction, shape)), blocks);
    launchPairs(launcher, contraction, shape, &parts);
    parts.join();
  };
  Scalar edge = rows.min(columns);
  Versions versions;
  if (large)
    versions.add((edge > large->edges[Row].length() / 2) &
                     fillsDevice(launcher, contraction, *large),
                 [&] { launchPairs(launcher, contraction, *large); });
  if (medium)
    versions.add(edge > small->edges[Row].length(),
                 [&] { launchInParts(*medium, launcher.gpu.productBlocks); });
  // A thread with few pairs reads more operands for each term, which beats a tile that is mostly
  // empty. Its block does so little in a step that only many of them cover the latency of memory.
  versions.add(edge > tiny->edges[Row].length(),
               [&] { launchInParts(*small, launcher.gpu.residentBlocks / 2); });
  versions.add(nullptr, [&] { launchInParts(*tiny, launcher.gpu.residentBlocks); });
  e.when(canTile & (edge >= 12), [&] { versions.scheduleFirstThatSuits(e); }, otherwise);
}
