#include "Conversion/NestsToKernels/Gpu/FoldedRows.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Builder/Nests.h"

using namespace mlir;
using namespace sarek;

using enum Contraction::Side;

void FoldedRows::launch(Launcher &launcher, const Contraction &contraction, int64_t count,
                        int64_t width, function_ref<void(const FoldedRows &)> kernel) {
  Emitter &e = launcher.e;
  Values counts = contraction.batchSizes;
  counts.push_back(e(contraction.operands[Row].size).ceilDiv(threads * count));
  Parts parts(launcher, contraction, e.product(counts), launcher.gpu.foldedBlocks, width);
  counts.insert(counts.end() - 1, parts.count());
  launcher.grid(e.product(counts), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Values batch = delinearize(e, block.id, counts);
    Scalar first = e(batch.pop_back_val()) * (threads * count), part = e(batch.pop_back_val());
    kernel({block, contraction, parts, batch, part, first, count, width});
  });
  parts.join();
}

Scalar FoldedRows::exists(int64_t number) const {
  return at(number) < contraction.operands[Row].size;
}

void FoldedRows::run(function_ref<Values(Scalar)> totalsFrom) const {
  Emitter &e = block.e;
  auto pair = [&](const Values &left, const Values &right) {
    return fold().sideBySide(e, left, right);
  };
  Values totals = foldInBlocks(
      e, parts.start(part), parts.end(part), width, neutral(), pair,
      [&](Scalar column, const Values &before) { return pair(before, totalsFrom(column)); });
  for (int64_t row = 0; row < count; ++row)
    e.when(exists(row), [&] {
      parts.finish(part, concatenate(batch, Values{at(row)}), fold().pick(totals, row));
    });
}

Values FoldedRows::add(ValueRange before, ValueRange pairs, Scalar firstColumn) const {
  Emitter &e = block.e;
  const Operator &ofPair = contraction.reduction.combine;
  const int64_t columns = std::ssize(pairs) / std::ssize(ofPair.neutral()) / count;
  Scalar left =
      (e(contraction.operands[Column].size) - firstColumn).min(columns).unsignedTo(e.getI32Type());
  Values totals;
  for (int64_t row = 0; row < count; ++row) {
    Values own = fold().pick(before, row);
    auto addRow = [&] {
      Values sum = own;
      for (int64_t column = 0; column < columns; ++column) {
        auto withPair = [&] {
          return fold()(e, sum,
                        contraction.finishPair(e, batch, at(row), firstColumn + column,
                                               ofPair.pick(pairs, row * columns + column)));
        };
        sum = e.choose(left > column, withPair, [&] { return sum; });
      }
      return sum;
    };
    totals.append(e.choose(exists(row), addRow, [&] { return own; }));
  }
  return totals;
}
