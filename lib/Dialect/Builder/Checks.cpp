#include "Dialect/Builder/Checks.h"

#include "Sarek/IR/CheckOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

static void assertThat(Emitter &e, Value holds, StringRef message, ValueRange details) {
  if (!matchPattern(holds, m_One()))
    e.make<AssertOp>(holds, message, details);
}

Value sarek::checkIndex(Emitter &e, Value index, Value size) {
  return e.fold<CheckOp>(index.getType(), index, e(index).isBelow(size),
                         "index {} is out of bounds for size {}", ValueRange{index, size});
}

static constexpr StringLiteral differentLengths = "arrays have different lengths, {} and {}";

bool sarek::isLengthAssertion(Operation *op) {
  auto assertion = dyn_cast<AssertOp>(op);
  return assertion && assertion.getMessage() == differentLengths;
}

void sarek::assertSameLength(Emitter &e, Value first, Value other) {
  assertThat(e, e(first).eq(other), differentLengths, {first, other});
}

void sarek::assertNotNegative(Emitter &e, Value size) {
  assertThat(e, e(size) >= 0, "size {} is negative", size);
}

void sarek::assertFitsType(Emitter &e, ValueRange sizes, ShapedType type) {
  for (auto [size, expected] : llvm::zip(sizes, type.getShape()))
    if (ShapedType::isStatic(expected))
      assertSameLength(e, size, e.index(expected));
}
