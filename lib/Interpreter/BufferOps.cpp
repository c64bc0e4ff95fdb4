// Ops that make, free, read and write memrefs.
#include "Sarek/IR/BufferOps.h"

#include "Dialect/IR/Marks.h"
#include "Interpreter/Decoder.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

static void countAsWritten(Buffer &buffer) { std::free(std::exchange(buffer.written, nullptr)); }

template <typename AllocationOp>
static void emitUnwritten(Decoder &d, AllocationOp op, Buffer::Kind kind) {
  d.emitArray(op, [kind, element = Element::of(op.getType()),
                   sizes = d.sizes(op.getType(), op.getDynamicSizes())](Thread &t) {
    // Kernels can be handed what the host allocates on its stack.
    return t.allocateUnwritten(element, t.indices(sizes), t.lane ? kind : Buffer::Kind::Global);
  });
  if (op->hasAttr(unspecifiedName))
    d.emit([result = d.slot(op)](Thread &t) { countAsWritten(*t.array(result).buffer); });
}

static void decode(Decoder &d, memref::AllocOp op) { emitUnwritten(d, op, Buffer::Kind::Global); }

static void decode(Decoder &d, memref::AllocaOp op) { emitUnwritten(d, op, Buffer::Kind::Private); }

static void decode(Decoder &d, AllocOp op) {
  emitUnwritten(d, op, Buffer::Kind::Global);
  ArrayPtr contents;
  if (op.getContents() &&
      !(contents = Array::fromConstant(cast<DenseElementsAttr>(*op.getContents()))))
    return d.reject("out of memory for a constant");
  d.emit([contents, result = d.slot(op), isZeroed = op.getZeroed()](Thread &t) {
    Buffer &buffer = *t.array(result).buffer;
    t.run.counted[&buffer] = &buffer;
    if (contents)
      std::memcpy(buffer.bytes, contents->address(), buffer.size);
    if (contents || isZeroed)
      countAsWritten(buffer);
  });
}

static void freeBuffer(Thread &t, Buffer &buffer) {
  buffer.freedBy = t.op();
  buffer.freeMemory();
  t.run.counted.erase(&buffer);
}

static void decode(Decoder &d, memref::DeallocOp op) {
  d.emit([memref = d.slot(op.getMemref())](Thread &t) {
    Buffer &buffer = *t.array(memref).buffer;
    if (buffer.kind != Buffer::Kind::Global || t.lane)
      t.fail("only the host can free a buffer, and only one that it allocated");
    else if (t.checkAlive(buffer))
      freeBuffer(t, buffer);
  });
}

static void decode(Decoder &d, RetainOp op) {
  d.emit([memref = d.slot(op.getBuffer())](Thread &t) {
    Buffer &buffer = *t.array(memref).buffer;
    if (t.checkAlive(buffer))
      ++buffer.references;
  });
}

static void decode(Decoder &d, ReleaseOp op) {
  d.emit([memref = d.slot(op.getBuffer())](Thread &t) {
    Buffer &buffer = *t.array(memref).buffer;
    if (buffer.freedBy)
      t.fail("internal error: a buffer is released too often", buffer.freedBy,
             "its last reference was released here");
    else if (buffer.kind == Buffer::Kind::Argument && buffer.references == 1)
      t.fail("internal error: an argument is released more often than it is retained");
    else if (--buffer.references == 0)
      freeBuffer(t, buffer);
  });
}

static void decode(Decoder &d, TakeOp op) { d.emitAssign(op->getResults(), op->getOpOperands()); }

static void decode(Decoder &d, IsSharedOp op) {
  d.emit([memref = d.slot(op.getBuffer()), result = d.slot(op)](Thread &t) {
    const Buffer &buffer = *t.array(memref).buffer;
    t.bits(result) = t.checkAlive(buffer) && buffer.references > 1;
  });
}

static void decode(Decoder &d, bufferization::ToTensorOp op) {
  d.emitArray(op, [from = d.slot(op.getBuffer())](Thread &t) { return t.clone(t.array(from)); });
}

static void decode(Decoder &d, bufferization::ToBufferOp op) {
  d.emitArray(op, [from = d.slot(op.getTensor())](Thread &t) {
    ArrayPtr array = t.clone(t.array(from));
    if (array)
      array->buffer->kind = Buffer::Kind::Global;
    return array;
  });
}

static void decode(Decoder &d, memref::CopyOp op) {
  d.emit([from = d.slot(op.getSource()), to = d.slot(op.getTarget())](Thread &t) {
    t.copy(t.array(from), t.array(to));
  });
}

static void decode(Decoder &d, memref::LoadOp op) {
  d.emitLoad(op, op.getMemref(), d.slots(op.getIndices()));
}

static void decode(Decoder &d, memref::StoreOp op) {
  Access access = op->hasAttr(anyWinsName) ? Access::AtomicWrite : Access::Write;
  d.emit([access, value = d.slot(op.getValue()), memref = d.slot(op.getMemref()),
          indices = d.slots(op.getIndices())](Thread &t) {
    if (std::optional<int64_t> offset = t.offsetOf(t.array(memref), indices))
      t.store(t.array(memref), *offset, t[value], access);
  });
}

namespace {

/// The run of elements that a `vector.load` or a `vector.store` touches.
struct VectorAccess {
  template <typename AccessOp>
  VectorAccess(Decoder &d, AccessOp op)
      : memref(d.slot(op.getBase())), indices(d.slots(op.getIndices())),
        length(op.getVectorType().getNumElements()), alignment(op.getAlignment().value_or(1)) {
    if (op.getVectorType().getRank() != 1 || indices.empty())
      d.reject("the interpreter moves only vectors of rank 1, along a dimension of a memref");
  }

  /// Calls `access(offset in the memref, offset in the vector)` for each element.
  template <typename Callback>
  void forEach(Thread &t, Callback access) const {
    const Array &array = t.array(memref);
    std::optional<int64_t> first = t.offsetOf(array, indices);
    if (!first || !t.checkIndex(t.index(indices.back()) + length - 1, array.sizes.back()))
      return;
    // Every device aligns the start of a buffer for its widest access.
    if (*first % alignment != 0)
      t.fail(llvm::formatv("access at byte {} is not aligned to {} bytes", *first, alignment));
    for (int64_t position = 0; position < length && !t.hasFailed(); ++position)
      access(*first + position * array.strides.back(), position * array.element.bytes);
  }

  Slot memref;
  Slots indices;
  int64_t length, alignment;
};

} // namespace

static void decode(Decoder &d, vector::LoadOp op) {
  d.emitArray(op, [run = VectorAccess(d, op)](Thread &t) {
    const Array &memref = t.array(run.memref);
    ArrayPtr vector = Array::allocate(memref.element, run.length);
    run.forEach(t, [&](int64_t from, int64_t to) {
      if (Datum element; t.load(memref, from, element))
        memref.element.write(vector->address() + to, element);
    });
    return vector;
  });
}

static void decode(Decoder &d, vector::StoreOp op) {
  d.emit([run = VectorAccess(d, op), vector = d.slot(op.getValueToStore())](Thread &t) {
    const Array &memref = t.array(run.memref);
    run.forEach(t, [&](int64_t to, int64_t from) {
      t.store(memref, to, memref.element.read(t.array(vector).address() + from));
    });
  });
}

bool sarek::interp::decodeBufferOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<memref::AllocOp, memref::AllocaOp, memref::DeallocOp, AllocOp, RetainOp, ReleaseOp,
            TakeOp, IsSharedOp, bufferization::ToTensorOp, bufferization::ToBufferOp,
            memref::CopyOp, memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp>(
          [&](auto known) {
            decode(d, known);
            return true;
          })
      .Default(false);
}
