#include "Conversion/NestsToKernels/Gpu/HeldRows.h"

#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Builder/Nests.h"

using namespace mlir;
using namespace sarek;

using enum Contraction::Side;

static constexpr int64_t threads = 128, chunk = threads, deepest = GpuTuning::deepestHeld;

namespace {

/// The pairs whose totals a thread has at once.
struct Group {
  int64_t rows, columns;
};

/// A list of totals goes by row, then by column if they are of pairs, then by component.
class HeldRows {
public:
  HeldRows(ThreadBlock &block, const Contraction &contraction, Group group, ValueRange batch,
           Scalar firstRow)
      : e(block.e), block(block), contraction(contraction), fold(contraction.fold->combine),
        group(group), batch(batch), firstRow(firstRow), rows(e(contraction.operands[Row].size)),
        columns(e(contraction.operands[Column].size)), depth(e(contraction.reduction.size)),
        shared(block.share(contraction.operands[Column].slice.types(), deepest * chunk)) {
    for (int64_t down = 0; down < group.rows; ++down)
      for (int64_t k = 0; k < deepest; ++k)
        held.push_back(
            contraction.read(e, Row, batch, rowAt(down).min(rows - 1), (depth - 1).min(k)));
  }

  void run() {
    auto pair = [&](const Values &left, const Values &right) { return combineRows(left, right); };
    Values totals = foldInBlocks(
        e, e.index(0), columns, chunk, repeat(fold, group.rows), pair,
        [&](Scalar first, const Values &before) { return pair(before, foldChunk(first)); });
    for (int64_t down = 0; down < group.rows; ++down)
      e.when(rowAt(down) < rows,
             [&] { contraction.finishRow(e, batch, rowAt(down), pick(fold, totals, down)); });
  }

private:
  Scalar rowAt(int64_t down) const { return firstRow + block.thread + down * threads; }

  static Values repeat(const Operator &combine, int64_t count) {
    Values totals;
    for (int64_t number = 0; number < count; ++number)
      totals.append(combine.neutral());
    return totals;
  }
  static Values pick(const Operator &combine, ValueRange totals, int64_t number) {
    return totals.slice(number * combine.neutral().size(), combine.neutral().size());
  }
  Values combineRows(ValueRange left, ValueRange right) const {
    Values totals;
    for (int64_t down = 0; down < group.rows; ++down)
      totals.append(fold(e, pick(fold, left, down), pick(fold, right, down)));
    return totals;
  }

  Values foldChunk(Scalar first) {
    Scalar column = (first + block.thread).min(columns - 1), count = (columns - first).min(chunk);
    block.barrier();
    e.loop(0, depth, 1, [&](Scalar k) {
      e.storeEach(contraction.read(e, Column, batch, column, k), shared, k * chunk + block.thread);
    });
    block.barrier();
    return e.loop(0, count, group.columns, repeat(fold, group.rows),
                  [&](Scalar slot, const Values &before) {
                    return foldGroup(before, reduceGroup(first + slot, slot), first + slot,
                                     (count - slot).unsignedTo(e.getI32Type()));
                  });
  }

  /// The totals of the pairs whose columns start at `first`, which is in `slot`.
  Values reduceGroup(Scalar first, Scalar slot) {
    const Operator &combine = contraction.reduction.combine;
    SmallVector<Values, 0> ofPairs;
    for (int64_t down = 0; down < group.rows; ++down)
      for (int64_t across = 0; across < group.columns; ++across)
        ofPairs.push_back(contraction.readOfPair(e, batch, rowAt(down).min(rows - 1),
                                                 (first + across).min(columns - 1)));

    // Registers have no addresses, so each depth has its own code.
    std::function<Values(int64_t, const Values &)> from = [&](int64_t k, const Values &before) {
      SmallVector<Values> operands = block.loadShared(shared, slot + k * chunk, group.columns);
      Values after;
      for (auto [pair, ofPair] : llvm::enumerate(ofPairs))
        after.append(contraction.accumulate(e, pick(combine, before, pair),
                                            held[pair / group.columns * deepest + k],
                                            operands[pair % group.columns], ofPair));
      if (k + 1 == deepest)
        return after;
      return e.choose(
          depth.unsignedTo(e.getI32Type()) > k + 1, [&] { return from(k + 1, after); },
          [&] { return after; });
    };
    return from(0, repeat(combine, std::ssize(ofPairs)));
  }

  /// Adds to each row's total those of its `pairs` that are among the `left` columns from `first`.
  Values foldGroup(ValueRange before, ValueRange pairs, Scalar first, Scalar left) {
    Values totals;
    for (int64_t down = 0; down < group.rows; ++down) {
      auto foldRow = [&] {
        Values own = pick(fold, before, down);
        for (int64_t across = 0; across < group.columns; ++across) {
          Values ofPair = pick(contraction.reduction.combine, pairs, down * group.columns + across);
          auto withPair = [&] {
            return fold(e, own,
                        contraction.finishPair(e, batch, rowAt(down), first + across, ofPair));
          };
          own = e.choose(left > across, withPair, [&] { return own; });
        }
        return own;
      };
      totals.append(
          e.choose(rowAt(down) < rows, foldRow, [&] { return pick(fold, before, down); }));
    }
    return totals;
  }

  Emitter &e;
  ThreadBlock &block;
  const Contraction &contraction;
  const Operator &fold;
  Group group;
  Values batch;
  Scalar firstRow, rows, columns, depth;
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
  if (rowBytes > 16 || pairs < 2 || threads > target.maxBlockThreads ||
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
    const int64_t height = threads * group->rows;
    Values counts = concatenate(contraction.batchSizes,
                                Values{e(contraction.operands[Row].size).ceilDiv(height)});
    launcher.as("rows in registers and columns in shared memory, with the reduction of each row");
    launcher.grid(e.product(counts), threads, [&] {
      ThreadBlock block(e, launcher.target, threads);
      Values batch = delinearize(e, block.id, counts);
      Scalar firstRow = e(batch.pop_back_val()) * height;
      HeldRows(block, contraction, *group, batch, firstRow).run();
    });
  };
  e.when(suits & (e(contraction.reduction.size) - 1).isBelow(deepest), launch, otherwise);
}
