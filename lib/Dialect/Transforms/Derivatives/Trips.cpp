#include "Dialect/Transforms/Derivatives/Trips.h"

#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Transforms/Derivatives/Loops.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

Scalar sarek::tripCount(Emitter &e, scf::ForOp loop) {
  Scalar from = e(loop.getLowerBound()), to = e(loop.getUpperBound());
  Type index = e.getIndexType();
  Scalar distance = loop.getUnsignedCmp() ? to.unsignedTo(index) - from.unsignedTo(index)
                                          : to.signedTo(index) - from.signedTo(index);
  if (matchPattern(loop.getStep(), m_One()) && matchPattern(from, m_Zero()) &&
      !loop.getUnsignedCmp())
    return distance.max(0);
  Value runs = loop.getUnsignedCmp() ? from.isBelow(to) : from < to;
  return e.select(runs, (distance - 1).floorDiv(e(loop.getStep()).unsignedTo(index)) + 1, 0);
}

Value sarek::inductionValue(Emitter &e, Value from, Value step, Value trip) {
  return e(trip).signedTo(step.getType()) * step + from;
}

Values sarek::steadySizes(Emitter &e, Value result) {
  // A trip may assert that it keeps the sizes, as one that multiplies by a square matrix does.
  auto loop = result.getDefiningOp<scf::ForOp>();
  unsigned number = cast<OpResult>(result).getResultNumber();
  Values sizes = sizesOf(e, loop.getInitArgs()[number]);
  if (sizes.empty() || SizeEqualities(loop.getBody()->getTerminator())
                           .hasSizes(loop.getYieldedValues()[number], sizes))
    return sizes;

  for (auto [dimension, size] : llvm::enumerate(sizes))
    size = Size::of(result, dimension).value == result ? Value() : tracedSize(e, result, dimension);
  return sizes;
}

Scalar sarek::balancedLength(Emitter &e, Value count, Value state, Value row) {
  Scalar square = e.toBits(e(count) * e(state).floorDiv(row).max(1));
  Scalar zeros = e.fold<math::CountLeadingZerosOp>(square).unsignedTo(e.getIndexType());
  return e.index(1) << ((e.index(64) - zeros) >> 1);
}
