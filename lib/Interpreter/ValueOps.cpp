// Ops that make constants, tensors and vectors, and take elements from them.
#include "Interpreter/Slice.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek::interp;

static void decode(Decoder &d, arith::ConstantOp op) {
  if (isa<IntegerAttr, FloatAttr>(op.getValue()))
    return d.emit(
        [to = d.slot(op), bits = bitsOf(op.getValue())](Thread &t) { t.bits(to) = bits; });
  auto dense = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!dense)
    return d.reject("expected a scalar or a dense constant");
  ArrayPtr array = Array::fromConstant(dense);
  if (!array)
    return d.reject("out of memory: cannot allocate " +
                    Twine(denseBytes(Element::of(op.getType()), dense.getType().getShape())) +
                    " bytes");
  d.emitArray(op, [=](Thread &) { return array; });
}

static void decode(Decoder &d, ub::PoisonOp op) {
  Element element = Element::of(op.getType());
  auto shaped = dyn_cast<ShapedType>(op.getType());
  if (!shaped)
    return d.emit([=, to = d.slot(op)](Thread &t) { t[to] = element.zero(); });
  Sizes sizes(shaped.getShape());
  llvm::replace(sizes, ShapedType::kDynamic, int64_t{0});
  d.emitArray(op, [=](Thread &t) { return t.allocate(element, sizes); });
}

static void decode(Decoder &d, tensor::EmptyOp op) {
  d.emitArray(op, [element = Element::of(op.getType()),
                   sizes = d.sizes(op.getType(), op.getDynamicSizes())](Thread &t) {
    return t.allocate(element, t.indices(sizes));
  });
}

static void emitSplat(Decoder &d, Value result, Value value, ValueRange dynamicSizes) {
  d.emitArray(
      result, [element = Element::of(result.getType()), value = d.slot(value),
               sizes = d.sizes(cast<ShapedType>(result.getType()), dynamicSizes)](Thread &t) {
        ArrayPtr array = t.allocate(element, t.indices(sizes));
        for (int64_t offset = 0; array && offset < array->buffer->size; offset += element.bytes)
          t.store(*array, offset, t[value]);
        return array;
      });
}

static void decode(Decoder &d, tensor::SplatOp op) {
  emitSplat(d, op, op.getInput(), op.getDynamicSizes());
}

static void decode(Decoder &d, vector::BroadcastOp op) {
  if (isa<VectorType>(op.getSourceType()))
    return d.reject("the interpreter broadcasts only scalars");
  emitSplat(d, op, op.getSource(), {});
}

static void emitFromElements(Decoder &d, Value result, ValueRange values) {
  d.emitArray(result, [element = Element::of(result.getType()), values = d.slots(values),
                       shape = cast<ShapedType>(result.getType()).getShape()](Thread &t) {
    ArrayPtr array = t.allocate(element, shape);
    for (size_t position = 0; array && position < values.size(); ++position)
      t.store(*array, position * element.bytes, t[values[position]]);
    return array;
  });
}

static void decode(Decoder &d, tensor::FromElementsOp op) {
  emitFromElements(d, op, op.getElements());
}

static void decode(Decoder &d, vector::FromElementsOp op) {
  emitFromElements(d, op, op.getElements());
}

static void decode(Decoder &d, tensor::ExtractOp op) {
  d.emitLoad(op, op.getTensor(), d.slots(op.getIndices()));
}

static void decode(Decoder &d, vector::ExtractOp op) {
  if (isa<VectorType>(op.getType()))
    return d.reject("the interpreter extracts only scalars");
  d.emitLoad(op, op.getSource(), d.slots(op.getMixedPosition()));
}

static void emitInsert(Decoder &d, Value result, Value value, OpOperand &into, Slots indices) {
  d.emitArray(result, [value = d.slot(value), into = d.source(into), indices](Thread &t) {
    ArrayPtr array = into.takeToUpdate(t);
    if (std::optional<int64_t> offset = array ? t.offsetOf(*array, indices) : std::nullopt)
      t.store(*array, *offset, t[value]);
    return array;
  });
}

static void decode(Decoder &d, tensor::InsertOp op) {
  emitInsert(d, op, op.getScalar(), op.getDestMutable(), d.slots(op.getIndices()));
}

static void decode(Decoder &d, vector::InsertOp op) {
  if (isa<VectorType>(op.getValueToStoreType()))
    return d.reject("the interpreter inserts only scalars");
  emitInsert(d, op, op.getValueToStore(), op.getDestMutable(), d.slots(op.getMixedPosition()));
}

static void decode(Decoder &d, tensor::InsertSliceOp op) {
  d.emitArray(op, [slice = Slice(d, op), source = d.slot(op.getSource()),
                   into = d.source(op.getDestMutable())](Thread &t) {
    ArrayPtr array = into.takeToUpdate(t);
    if (ArrayPtr part = array ? slice.of(t, *array) : nullptr)
      t.copy(t.array(source), *part);
    return array;
  });
}

/// Sets the element at the odometer to what `body` gives for its indices.
static bool generateAt(Thread &t, const Array &array, const Odometer &at, const Body &body) {
  for (auto [slot, index] : llvm::zip(body.arguments, at.point()))
    t.bits(slot) = index;
  return t.runBody(body.entry) && t.store(array, at.offsetIn(array), t[body.yielded.front()]);
}

static void decode(Decoder &d, tensor::GenerateOp op) {
  d.emitArray(op,
              [element = Element::of(op.getType()), body = d.decodeBody(op.getBody()),
               sizes = d.sizes(op.getType(), op.getDynamicExtents())](Thread &t) -> ArrayPtr {
                ArrayPtr array = t.allocate(element, t.indices(sizes));
                for (Odometer at(t.indices(sizes)); !at.atEnd(); at.advance())
                  if (!array || !generateAt(t, *array, at, body))
                    return nullptr;
                return array;
              });
}

static int64_t addSizes(int64_t a, int64_t b) {
  return std::min<uint64_t>(static_cast<uint64_t>(a) + b, std::numeric_limits<int64_t>::max());
}

static void decode(Decoder &d, tensor::PadOp op) {
  d.emitArray(op,
              [source = d.slot(op.getSource()), low = d.slots(op.getMixedLowPad()),
               high = d.slots(op.getMixedHighPad()), body = d.decodeBody(op.getRegion()),
               shape = op.getResultType().getShape()](Thread &t) -> ArrayPtr {
                const Array &inner = t.array(source);
                Sizes before = t.indices(low), after = t.indices(high), sizes;
                if (!t.checkSizes(before) || !t.checkSizes(after))
                  return nullptr;
                for (auto [first, size, last] : llvm::zip(before, inner.sizes, after))
                  sizes.push_back(addSizes(addSizes(first, size), last));
                ArrayPtr array =
                    t.checkShape(sizes, shape) ? t.allocate(inner.element, sizes) : nullptr;
                if (!array)
                  return nullptr;

                for (Odometer at(sizes); !at.atEnd(); at.advance()) {
                  bool isInside = true;
                  for (auto [index, first, size] : llvm::zip(at.point(), before, inner.sizes))
                    isInside &= index >= first && index < first + size;
                  if (!isInside && !generateAt(t, *array, at, body))
                    return nullptr;
                }
                Array middle = *array;
                middle.sizes = inner.sizes;
                for (auto [first, stride] : llvm::zip(before, middle.strides))
                  middle.offset += first * stride;
                return t.copy(inner, middle) ? array : nullptr;
              });
}

static void decode(Decoder &d, tensor::ConcatOp op) {
  d.emitArray(
      op,
      [inputs = d.slots(op.getInputs()), along = op.getDim(),
       shape = op.getResultType().getShape()](Thread &t) -> ArrayPtr {
        const Array &first = t.array(inputs.front());
        Sizes sizes = first.sizes;
        for (Slot input : llvm::drop_begin(inputs))
          sizes[along] = addSizes(sizes[along], t.array(input).sizes[along]);
        ArrayPtr array = t.checkShape(sizes, shape) ? t.allocate(first.element, sizes) : nullptr;
        if (!array)
          return nullptr;
        Array part = *array;
        for (Slot input : inputs) {
          part.sizes[along] = t.array(input).sizes[along];
          if (!t.checkShape(part.sizes, t.array(input).sizes) || !t.copy(t.array(input), part))
            return nullptr;
          part.offset += part.sizes[along] * part.strides[along];
        }
        return array;
      });
}

bool sarek::interp::decodeValueOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<arith::ConstantOp, ub::PoisonOp, tensor::EmptyOp, tensor::SplatOp,
            tensor::FromElementsOp, tensor::ExtractOp, tensor::InsertOp, tensor::InsertSliceOp,
            tensor::GenerateOp, tensor::PadOp, tensor::ConcatOp, vector::BroadcastOp,
            vector::FromElementsOp, vector::ExtractOp, vector::InsertOp>([&](auto known) {
        decode(d, known);
        return true;
      })
      .Default(false);
}
