#include "Conversion/NestsToKernels/SortingNetwork.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Builder/KeyOrder.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

/// `entries` are the codes of the keys, and the places that they came from, which settle ties.
static void putInOrder(Emitter &e, ValueRange entries, Value low, Value high) {
  Values first = e.loadEach(entries, low), second = e.loadEach(entries, high);
  Scalar code = e(second[0]), place = e(second[1]);
  Scalar swaps = code.isBelow(first[0]) | (code.eq(first[0]) & (place < first[1]));
  e.storeEach(e.select(swaps, second, first), entries, low);
  e.storeEach(e.select(swaps, first, second), entries, high);
}

/// Orders pairs across the middle of each block of twice `half`: mirrored, or else `half` apart.
/// A place past the end counts as holding the highest key, so its pair is left out.
static void orderHalves(Emitter &e, ValueRange entries, Scalar length, Scalar half, Value mirrors) {
  Scalar withinBlock = half * 2 - 1, rest = length & withinBlock;
  Scalar pairs = ((length - rest) >> 1) + (rest - half).max(0);
  Scalar flipped = e.select(mirrors, withinBlock, half);
  e.loop(0, pairs, 1, [&](Scalar pair) {
    Scalar high = pair + (pair & ~(half - 1)) + half;
    putInOrder(e, entries, high ^ flipped, high);
  });
}

void sarek::sortInSequence(SortOp sort) {
  Emitter e(sort);
  Value keys = sort->getOperand(0);
  auto keysType = cast<MemRefType>(keys.getType());
  Scalar length = e(tracedSize(e, keys, 0));
  auto allocate = [&](Type element) -> Value {
    return e.make<AllocOp>(MemRefType::get(keysType.getShape(), element),
                           keysType.hasStaticShape() ? Values() : Values{length});
  };
  unsigned codeBits = std::max(KeyOrder::bitsOf(keysType.getElementType()), 32U);
  Values entries = {allocate(e.getIntegerType(codeBits)), allocate(e.getIndexType())};
  KeyOrder order = {sort.getDescending(), sort.getIsUnsigned()};
  e.loop(0, length, 1, [&](Scalar place) {
    e.storeEach(Values{order.code(e, e.load(keys, place)), place}, entries, place);
  });

  Scalar zeros = e.fold<math::CountLeadingZerosOp>(e.toBits(length.max(1) - 1));
  e.loop(0, e.index(64) - zeros.unsignedTo(e.getIndexType()), 1, [&](Scalar level) {
    e.loop(0, level + 1, 1, [&](Scalar step) {
      orderHalves(e, entries, length, e.index(1) << (level - step), step.eq(0));
    });
  });

  for (auto [input, result] : llvm::zip_equal(sort->getOperands(), sort->getResults())) {
    if (result.use_empty())
      continue;
    Value sorted = allocateFor(e, input);
    e.loop(0, length, 1, [&](Scalar place) {
      e.store(e.load(input, e.load(entries.back(), place)), sorted, place);
    });
    result.replaceAllUsesWith(sorted);
  }
  sort.erase();
}
