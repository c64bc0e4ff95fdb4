#include "Sarek/Builders.h"

#include "Dialect/IR/Body.h"

using namespace mlir;
using namespace sarek;

using Types = SmallVector<Type>;

/// A type that has no outer size is left for the verifier.
static Types rowsOf(TypeRange arrays) {
  return llvm::map_to_vector(arrays, [](Type type) {
    auto array = dyn_cast<RankedTensorType>(type);
    return array && array.getRank() > 0 ? rowType(array) : type;
  });
}

static Types join(TypeRange first, TypeRange second) {
  Types types(first);
  llvm::append_range(types, second);
  return types;
}

/// Returns the types that the body yields.
static Types fill(Region &region, ImplicitLocOpBuilder &b, TypeRange arguments, BodyBuilder body) {
  OpBuilder::InsertionGuard guard(b);
  Block *block =
      b.createBlock(&region, {}, arguments, SmallVector<Location>(arguments.size(), b.getLoc()));
  return Types(YieldOp::create(b, body(b, block->getArguments())).getOperandTypes());
}

MapOp sarek::buildMap(ImplicitLocOpBuilder &b, ValueRange inputs, BodyBuilder body) {
  int64_t length = ShapedType::kDynamic;
  for (Type type : inputs.getTypes())
    if (auto array = dyn_cast<RankedTensorType>(type);
        array && array.getRank() > 0 && !array.isDynamicDim(0))
      length = array.getDimSize(0);

  Region region;
  Types results = fill(region, b, rowsOf(inputs), body);
  for (Type &type : results) {
    SmallVector<int64_t> shape{length};
    if (auto row = dyn_cast<RankedTensorType>(type)) {
      llvm::append_range(shape, row.getShape());
      type = row.getElementType();
    }
    type = RankedTensorType::get(shape, type);
  }
  auto map = MapOp::create(b, results, inputs);
  map.getRegion().takeBody(region);
  return map;
}

FilterOp sarek::buildFilter(ImplicitLocOpBuilder &b, ValueRange inputs, BodyBuilder keep) {
  auto filter = FilterOp::create(b, ofAnyLength(inputs), inputs);
  fill(filter.getRegion(), b, rowsOf(inputs), keep);
  return filter;
}

ReduceOp sarek::buildReduce(ImplicitLocOpBuilder &b, ValueRange inputs, ValueRange neutral,
                            BodyBuilder combine) {
  auto reduce = ReduceOp::create(b, TypeRange(neutral), inputs, neutral, /*commutative=*/false);
  fill(reduce.getRegion(), b, join(neutral, neutral), combine);
  return reduce;
}

ScanOp sarek::buildScan(ImplicitLocOpBuilder &b, ValueRange inputs, ValueRange neutral,
                        BodyBuilder combine) {
  auto scan = ScanOp::create(b, TypeRange(inputs), inputs, neutral, /*exclusive=*/false,
                             /*commutative=*/false);
  fill(scan.getRegion(), b, join(neutral, neutral), combine);
  return scan;
}

HistOp sarek::buildHist(ImplicitLocOpBuilder &b, ValueRange into, ValueRange at, ValueRange inputs,
                        ValueRange neutral, BodyBuilder combine) {
  auto hist = HistOp::create(b, TypeRange(into), into, at, inputs, neutral);
  fill(hist.getRegion(), b, join(neutral, neutral), combine);
  return hist;
}

StreamOp sarek::buildStream(ImplicitLocOpBuilder &b, ValueRange inputs, ValueRange init,
                            BodyBuilder body) {
  Region region;
  Types yielded = fill(region, b, join(ofAnyLength(inputs), init), body);
  Types joined = ofAnyLength(ArrayRef(yielded).drop_front(std::min(init.size(), yielded.size())));
  auto stream = StreamOp::create(b, join(init, joined), inputs, init);
  stream.getRegion().takeBody(region);
  return stream;
}
