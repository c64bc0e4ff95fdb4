#include "Conversion/Arithmetic/Registers.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sarek;

int64_t sarek::lanesOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

/// `count` lanes from `first` on, starting over at the vector's end; one lane is a scalar.
static Value takeLanes(Emitter &e, Value value, int64_t first, int64_t count) {
  if (count == 1)
    return isa<VectorType>(value.getType()) ? e.make<vector::ExtractOp>(value, first) : value;
  if (!isa<VectorType>(value.getType()))
    return e.make<vector::BroadcastOp>(VectorType::get(count, value.getType()), value);
  if (count == lanesOf(value))
    return value;
  SmallVector<int64_t> lanes;
  for (int64_t lane = first; lane < first + count; ++lane)
    lanes.push_back(lane % lanesOf(value));
  return e.make<vector::ShuffleOp>(value, value, lanes);
}

/// A value of `type` from the first lanes of the pieces, which are all scalars or all vectors.
static Value joinLanes(Emitter &e, Values pieces, Type type) {
  if (pieces.front().getType() == type)
    return pieces.front();
  if (!isa<VectorType>(pieces.front().getType()))
    return e.make<vector::FromElementsOp>(type, pieces);
  while (pieces.size() > 1) {
    auto both = llvm::to_vector(llvm::seq<int64_t>(2 * lanesOf(pieces.front())));
    Values pairs;
    for (size_t i = 0; i < pieces.size(); i += 2)
      pairs.push_back(
          e.make<vector::ShuffleOp>(pieces[i], pieces[std::min(i + 1, pieces.size() - 1)], both));
    pieces = pairs;
  }
  return takeLanes(e, pieces.front(), 0,
                   isa<VectorType>(type) ? cast<VectorType>(type).getNumElements() : 1);
}

Value sarek::inRegisters(Emitter &e, ValueRange arguments, int64_t width,
                         function_ref<Value(ValueRange)> function) {
  Values pieces;
  for (int64_t lane = 0; lane < lanesOf(arguments.front()); lane += width) {
    auto slice = [&](Value argument) { return takeLanes(e, argument, lane, width); };
    pieces.push_back(function(llvm::map_to_vector(arguments, slice)));
  }
  return joinLanes(e, pieces, arguments.front().getType());
}
