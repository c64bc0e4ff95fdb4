#include "Conversion/NestsToKernels/Gpu/HeldRows.h"

#include "Conversion/NestsToKernels/Gpu/FoldedRows.h"

using namespace mlir;
using namespace sarek;

using enum Contraction::Side;

static constexpr int64_t chunk = FoldedRows::threads, deepest = GpuTuning::deepestHeld;

namespace {

/// The pairs whose totals a thread has at once.
struct Group {
  int64_t rows, columns;
};

class HeldRows {
public:
  HeldRows(const FoldedRows &rows, Group group)
      : e(rows.block.e), block(rows.block), contraction(rows.contraction), rows(rows), group(group),
        depth(e(contraction.reduction.size)),
        shared(block.share(contraction.operands[Column].slice.types(), deepest * chunk)) {
    for (int64_t down = 0; down < group.rows; ++down)
      for (int64_t k = 0; k < deepest; ++k)
        held.push_back(
            contraction.read(e, Row, rows.batch, within(Row, rows.at(down)), (depth - 1).min(k)));
  }

  /// The rows' totals over the chunk of columns from `first`.
  Values foldChunk(Scalar first) {
    Scalar column = within(Column, first + block.thread);
    block.barrier();
    e.loop(0, depth, 1, [&](Scalar k) {
      e.storeEach(contraction.read(e, Column, rows.batch, column, k), shared,
                  k * chunk + block.thread);
    });
    block.barrier();
    return e.loop(0, (e(contraction.operands[Column].size) - first).min(chunk), group.columns,
                  rows.neutral(), [&](Scalar slot, const Values &before) {
                    return rows.add(before, reduceGroup(first + slot, slot), first + slot);
                  });
  }

private:
  Scalar within(Contraction::Side side, Scalar index) const {
    return index.min(e(contraction.operands[side].size) - 1);
  }

  /// The totals of the pairs whose columns start at `first`, which is in `slot`.
  Values reduceGroup(Scalar first, Scalar slot) {
    const Operator &combine = contraction.reduction.combine;
    SmallVector<Values, 0> ofPairs;
    for (int64_t down = 0; down < group.rows; ++down)
      for (int64_t across = 0; across < group.columns; ++across)
        ofPairs.push_back(contraction.readOfPair(e, rows.batch, within(Row, rows.at(down)),
                                                 within(Column, first + across)));

    // Registers have no addresses, so each depth has its own code.
    std::function<Values(int64_t, const Values &)> from = [&](int64_t k, const Values &before) {
      SmallVector<Values> operands = block.loadShared(shared, slot + k * chunk, group.columns);
      Values after;
      for (auto [pair, ofPair] : llvm::enumerate(ofPairs))
        after.append(contraction.accumulate(e, combine.pick(before, pair),
                                            held[pair / group.columns * deepest + k],
                                            operands[pair % group.columns], ofPair));
      if (k + 1 == deepest)
        return after;
      return e.choose(
          depth.unsignedTo(e.getI32Type()) > k + 1, [&] { return from(k + 1, after); },
          [&] { return after; });
    };
    return from(0, combine.neutral(ofPairs.size()));
  }

  Emitter &e;
  ThreadBlock &block;
  const Contraction &contraction;
  const FoldedRows &rows;
  Group group;
  Scalar depth;
  /// A chunk of columns at one depth after another.
  Values shared;
  /// The operand of one row at each depth, and then of the next row.
  SmallVector<Values, 0> held;
};

} // namespace

/// The largest group that registers hold, and whose code is not too long.
static std::optional<Group> chooseGroup(const Contraction &contraction, const Target &target) {
  constexpr unsigned mostUnrolledArithmetic = 2048, mostTotalBytes = 128, mostColumns = 8;
  unsigned rowBytes = contraction.operands[Row].slice.bytes();
  unsigned pairBytes = contraction.reduction.combine.bytes() + contraction.ofPair.bytes();
  unsigned pairs =
      std::min<unsigned>(mostTotalBytes / pairBytes,
                         mostUnrolledArithmetic / deepest / std::max(contraction.arithmetic, 1U));
  unsigned rows = rowBytes <= 8 && pairs >= 8 ? 2 : 1;
  if (rowBytes > 16 || pairs < 2 ||
      deepest * chunk * contraction.operands[Column].slice.bytes() > target.sharedBytes / 2)
    return std::nullopt;
  return Group{rows, llvm::bit_floor(std::min(pairs / rows, mostColumns))};
}

void sarek::scheduleHeldRows(Launcher &launcher, const Contraction &contraction, Scalar suits,
                             function_ref<void()> otherwise) {
  Emitter &e = launcher.e;
  std::optional<Group> group = chooseGroup(contraction, launcher.target);
  if (!group)
    return otherwise();
  auto launch = [&] {
    launcher.as("rows in registers and columns in shared memory, with the reduction of each row");
    FoldedRows::launch(launcher, contraction, group->rows, chunk, [&](const FoldedRows &rows) {
      HeldRows held(rows, *group);
      rows.run([&](Scalar first) { return held.foldChunk(first); });
    });
  };
  e.when(suits & (e(contraction.reduction.size) - 1).isBelow(deepest), launch, otherwise);
}
