// Ops that look at the shape of a tensor or a memref, or see its elements in another one.
#include "Interpreter/Slice.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

ArrayPtr Slice::of(Thread &t, const Array &whole) const {
  ArrayPtr part = whole.view();
  part->reshape({});
  for (auto [dimension, bound] : llvm::enumerate(whole.sizes)) {
    int64_t offset = t.index(offsets[dimension]), size = t.index(sizes[dimension]),
            stride = t.index(strides[dimension]);
    if (!t.checkSizes(size))
      return nullptr;
    __int128_t last = offset + __int128_t{size - 1} * stride;
    if (offset < 0 || (size == 0 ? offset > bound : offset >= bound || last < 0 || last >= bound)) {
      t.fail(
          llvm::formatv("slice with offset {}, size {} and stride {} is out of bounds for size {}",
                        offset, size, stride, bound));
      return nullptr;
    }
    part->offset += offset * whole.strides[dimension];
    if (dropped[dimension])
      continue;
    part->sizes.push_back(size);
    part->strides.push_back((size > 1 ? stride : 1) * whole.strides[dimension]);
  }
  return part;
}

template <typename SliceOp>
static void decodeSlice(Decoder &d, SliceOp op) {
  d.emitArray(op, [slice = Slice(d, op), source = d.slot(op.getSource())](Thread &t) {
    return slice.of(t, t.array(source));
  });
}

static void decodeDim(Decoder &d, Operation *op) {
  d.emit([to = d.slot(op->getResult(0)), source = d.slot(op->getOperand(0)),
          which = d.slot(op->getOperand(1))](Thread &t) {
    const Sizes &sizes = t.array(source).sizes;
    if (t.bits(which) < sizes.size())
      t.bits(to) = sizes[t.bits(which)];
    else
      t.fail(
          llvm::formatv("dimension {} is out of bounds for rank {}", t.index(which), sizes.size()));
  });
}

/// Checks the offset and the strides that `type` states, of those that place an element.
static void checkLayout(Thread &t, const Array &view, MemRefType type) {
  if (view.count() == 0 || view.element.bytes == 0)
    return;
  auto expect = [&](StringRef what, int64_t bytes, int64_t stated) {
    int64_t actual = bytes / view.element.bytes;
    return ShapedType::isDynamic(stated) || actual == stated ||
           t.fail(llvm::formatv("the memref has {} {}, not {}", what, actual, stated));
  };
  auto [strides, offset] = type.getStridesAndOffset();
  if (type.getLayout().isIdentity())
    strides = computeSuffixProduct(view.sizes);
  bool fits = expect("offset", view.offset, offset);
  for (auto [size, bytes, stated] : llvm::zip(view.sizes, view.strides, strides))
    fits = fits && (size == 1 || expect("stride", bytes, stated));
}

static void decodeCast(Decoder &d, Operation *op) {
  Value result = op->getResult(0);
  d.emitArray(result,
              [source = d.source(op->getOpOperand(0)),
               type = cast<ShapedType>(result.getType())](Thread &t) -> ArrayPtr {
                if (!t.checkShape(t.array(source.slot).sizes, type.getShape()))
                  return nullptr;
                if (auto buffer = dyn_cast<MemRefType>(type); buffer && buffer.isStrided())
                  checkLayout(t, t.array(source.slot), buffer);
                return source.take(t).array;
              });
}

/// A view of a memref as it is, or of a tensor with its elements packed.
static ArrayPtr viewToReshape(Thread &t, const Array &source) {
  bool isTensor = source.buffer->kind == Buffer::Kind::Value;
  return isTensor && !source.isDense() ? t.clone(source) : source.view();
}

template <typename CollapseOp>
static void decodeCollapse(Decoder &d, CollapseOp op) {
  d.emitArray(op,
              [source = d.slot(op.getSrc()), groups = op.getReassociationIndices(),
               shape = op.getResultType().getShape()](Thread &t) -> ArrayPtr {
                ArrayPtr view = viewToReshape(t, t.array(source));
                if (!view)
                  return nullptr;
                Sizes sizes, strides;
                for (const ReassociationIndices &group : groups) {
                  int64_t size = 1, stride = view->element.bytes;
                  for (int64_t dimension : llvm::reverse(group)) {
                    if (size == 1)
                      stride = view->strides[dimension];
                    if (view->sizes[dimension] != 1 && view->strides[dimension] != size * stride &&
                        view->count() != 0) {
                      t.fail("cannot collapse dimensions that are not contiguous");
                      return nullptr;
                    }
                    size *= view->sizes[dimension];
                  }
                  sizes.push_back(size);
                  strides.push_back(stride);
                }
                view->sizes = sizes;
                view->strides = strides;
                return t.checkShape(sizes, shape) ? view : nullptr;
              });
}

template <typename ExpandOp>
static void decodeExpand(Decoder &d, ExpandOp op) {
  Slots sizes =
      d.slots(getMixedValues(op.getStaticOutputShape(), op.getOutputShape(), op.getContext()));
  d.emitArray(op,
              [sizes, source = d.slot(op.getSrc()), groups = op.getReassociationIndices(),
               shape = op.getResultType().getShape()](Thread &t) -> ArrayPtr {
                const Array &whole = t.array(source);
                ArrayPtr view = whole.view();
                view->reshape(t.indices(sizes));
                if (!t.checkSizes(view->sizes) || !t.checkShape(view->sizes, shape) ||
                    (groups.empty() && !t.checkShape(1, view->count())))
                  return nullptr;
                for (auto [group, length, stride] : llvm::zip(groups, whole.sizes, whole.strides)) {
                  int64_t size = 1;
                  for (int64_t dimension : llvm::reverse(group)) {
                    view->strides[dimension] = static_cast<uint64_t>(size) * stride;
                    size = denseBytes({.bytes = size}, view->sizes[dimension]);
                  }
                  if (!t.checkShape(length, size))
                    return nullptr;
                }
                return view;
              });
}

static bool liesInBuffer(const Array &view) {
  __int128_t first = view.offset, last = view.offset;
  for (auto [size, stride] : llvm::zip(view.sizes, view.strides))
    (stride < 0 ? first : last) += __int128_t{size - 1} * stride;
  return view.count() == 0 || (first >= 0 && last + view.element.bytes <= view.buffer->size);
}

static void decodeReinterpretCast(Decoder &d, memref::ReinterpretCastOp op) {
  d.emitArray(op, [source = d.slot(op.getSource()), offset = d.slots(op.getMixedOffsets()).front(),
                   sizes = d.slots(op.getMixedSizes()),
                   strides = d.slots(op.getMixedStrides())](Thread &t) {
    ArrayPtr view = t.array(source).view();
    view->offset = t.bits(offset) * view->element.bytes;
    view->reshape(t.indices(sizes));
    for (auto [bytes, stride] : llvm::zip(view->strides, strides))
      bytes = t.bits(stride) * view->element.bytes;
    if (t.checkSizes(view->sizes) && !liesInBuffer(*view))
      t.fail("the view reaches outside its buffer of " + Twine(view->buffer->size) + " bytes");
    return view;
  });
}

static void decodeMetadata(Decoder &d, memref::ExtractStridedMetadataOp op) {
  d.emit([source = d.slot(op.getSource()), base = d.slot(op.getBaseBuffer()),
          offset = d.slot(op.getOffset()), sizes = d.slots(ValueRange(op.getSizes())),
          strides = d.slots(ValueRange(op.getStrides()))](Thread &t) {
    const Array &view = t.array(source);
    t[base].array = view.view();
    t.array(base).offset = 0;
    t.array(base).reshape({});
    t.bits(offset) = view.offset / view.element.bytes;
    for (size_t dimension = 0; dimension < sizes.size(); ++dimension) {
      t.bits(sizes[dimension]) = view.sizes[dimension];
      t.bits(strides[dimension]) = view.strides[dimension] / view.element.bytes;
    }
  });
}

static void decodeReinterpret(Decoder &d, ReinterpretOp op) {
  d.emitArray(op,
              [source = d.slot(op.getSource()),
               element = Element::of(op.getType())](Thread &t) -> ArrayPtr {
                ArrayPtr view = viewToReshape(t, t.array(source));
                if (!view)
                  return nullptr;
                int64_t bytes = view->sizes.back() * view->element.bytes;
                if ((view->sizes.back() > 1 && view->strides.back() != view->element.bytes) ||
                    (bytes > 0 && view->offset % element.bytes != 0))
                  t.fail("internal error: reinterpreted bytes are not contiguous and aligned");
                view->element = element;
                view->sizes.back() = bytes / element.bytes;
                view->strides.back() = element.bytes;
                return view;
              });
}

bool sarek::interp::decodeViewOp(Decoder &d, Operation *op) {
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case<tensor::DimOp, memref::DimOp>([&](auto) { decodeDim(d, op); })
      .Case<tensor::CastOp, memref::CastOp>([&](auto) { decodeCast(d, op); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>([&](auto slice) { decodeSlice(d, slice); })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>(
          [&](auto collapse) { decodeCollapse(d, collapse); })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto expand) { decodeExpand(d, expand); })
      .Case([&](memref::ReinterpretCastOp cast) { decodeReinterpretCast(d, cast); })
      .Case([&](memref::ExtractStridedMetadataOp metadata) { decodeMetadata(d, metadata); })
      .Case([&](ReinterpretOp reinterpret) { decodeReinterpret(d, reinterpret); })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}
