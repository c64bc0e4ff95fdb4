#include "Conversion/NestsToKernels/SortRows.h"

#include "Conversion/NestsToKernels/GridMap.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"

using namespace mlir;
using namespace sarek;

SmallVector<FusedOp> sarek::sortRows(Emitter &e, SortOp sort, ValueRange from, ValueRange to,
                                     Scalar rows, Scalar length) {
  auto sortAll = [&](ValueRange arrays, bool descending, bool isUnsigned) {
    return concatenate(
        SortOp::create(e, sort.getLoc(), arrays.getTypes(), arrays, descending, isUnsigned)
            ->getResults());
  };
  Scalar count = rows * length;
  Type number = e.getI16Type();
  Value owners = e.make<AllocOp>(MemRefType::get(ShapedType::kDynamic, number), Values{count});
  FusedOp numbering = emitFused(e, Values{rows, length}, {}, [&](const Values &at) {
    e.store(e(at[0]).unsignedTo(number), owners, e(at[0]) * length + at[1]);
    return Values();
  });

  Values arrays, used, destinations;
  for (Value buffer : from)
    arrays.push_back(asOneRow(e, buffer, count));
  Values byKey =
      sortAll(concatenate(arrays, Values{owners}), sort.getDescending(), sort.getIsUnsigned());
  for (auto [result, sorted, buffer] : llvm::zip(sort->getResults(), byKey, to))
    if (!result.use_empty()) {
      used.push_back(sorted);
      destinations.push_back(asOneRow(e, buffer, count));
    }
  auto byRow = [&] {
    Values all =
        sortAll(concatenate(Values{byKey.back()}, used), /*descending=*/false, /*isUnsigned=*/true);
    return Values(llvm::drop_begin(all));
  };
  Values sorted = e.choose(rows > 1, byRow, [&] { return used; });
  FusedOp copying = emitFused(e, count, {}, [&](const Values &at) {
    e.storeEach(e.loadEach(sorted, at[0]), destinations, at[0]);
    return Values();
  });
  return {numbering, copying};
}
