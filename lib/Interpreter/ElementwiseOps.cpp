// `arith` and `math`, on scalars and on each element of tensors and vectors.
#include "Interpreter/Arithmetic.h"
#include "Interpreter/Decoder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace sarek::interp;

namespace {

/// Computes one result of an op.
struct Computation {
  uint64_t operator()(Thread &t, uint64_t a, uint64_t b, uint64_t c) const {
    if (divides && b == 0)
      return t.fail("integer division of " + Twine(signature.first.toSigned(a)) + " by zero");
    return function({signature, a, b, c}) & signature.result.mask;
  }

  ScalarFunction function;
  Signature signature;
  bool divides;
};

} // namespace

/// Emits the array of `combine(thread, elements)`, where `elements` has one from each operand.
template <typename Combine>
static void emitEachElement(Decoder &d, OpResult result, Combine combine) {
  Slots operands = d.slots(result.getOwner()->getOperands());
  Element element = Element::of(result.getType());
  ArrayRef<int64_t> shape = cast<ShapedType>(result.getType()).getShape();
  d.emitArray(result, [=](Thread &t) -> ArrayPtr {
    const Sizes &sizes = t.array(operands[0]).sizes;
    for (Slot operand : operands)
      if (!t.checkShape(sizes, t.array(operand).sizes))
        return nullptr;
    ArrayPtr array = t.checkShape(sizes, shape) ? t.allocate(element, sizes) : nullptr;
    std::array<Datum, 3> elements;
    for (Odometer at(sizes); !at.atEnd() && !t.hasFailed(); at.advance()) {
      Datum *into = elements.data();
      for (Slot operand : operands)
        if (!t.load(t.array(operand), at.offsetIn(t.array(operand)), *into++))
          return nullptr;
      t.store(*array, at.offsetIn(*array), combine(t, elements.data()));
    }
    return array;
  });
}

static void decode(Decoder &d, OpResult result, const ScalarOp &scalarOp) {
  Operation *op = result.getOwner();
  Computation compute = {.function = result.getResultNumber() == 0 ? scalarOp.compute
                                                                   : scalarOp.computeSecond,
                         .signature = Signature::of(result),
                         .divides = scalarOp.divides};
  if (isa<ShapedType>(result.getType()))
    return emitEachElement(d, result, [=](Thread &t, const Datum *elements) {
      return Datum{compute(t, elements[0].bits, elements[1].bits, elements[2].bits)};
    });

  Slots from = d.slots(op->getOperands());
  from.resize(3, from.front());
  d.emit([compute, to = d.slot(result), a = from[0], b = from[1], c = from[2]](Thread &t) {
    t.bits(to) = compute(t, t.bits(a), t.bits(b), t.bits(c));
  });
}

static void decode(Decoder &d, arith::SelectOp op) {
  if (isa<ShapedType>(op.getCondition().getType()))
    return emitEachElement(d, op->getResult(0), [](Thread &, const Datum *elements) {
      return elements[elements[0].bits ? 1 : 2];
    });
  d.emit([to = d.slot(op), condition = d.slot(op.getCondition()), yes = d.slot(op.getTrueValue()),
          no = d.slot(op.getFalseValue())](Thread &t) { t[to] = t[t.bits(condition) ? yes : no]; });
}

bool sarek::interp::decodeElementwiseOp(Decoder &d, Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    decode(d, select);
    return true;
  }
  const ScalarOp *scalarOp = findScalarOp(op->getName().getStringRef());
  if (!scalarOp || llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return false;
  for (OpResult result : op->getResults())
    decode(d, result, *scalarOp);
  return true;
}
