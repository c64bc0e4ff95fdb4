#include "Interpreter/Memory.h"

#include "Sarek/IR/Layout.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek::interp;

Element Element::of(Type type) {
  type = getElementTypeOrSelf(type);
  auto bytes = static_cast<int64_t>(sizeOf(type));
  if (isAggregate(type))
    return {bytes};
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return {bytes, llvm::maskTrailingOnes<uint64_t>(width)};
}

Datum Element::zero() const { return {0, mask ? nullptr : Array::allocate(*this, {})}; }

Datum Element::read(const char *address) const {
  if (mask) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, bytes);
    return {bits & mask};
  }
  Datum aggregate = zero();
  std::memcpy(aggregate.array->address(), address, bytes);
  return aggregate;
}

void Element::write(char *address, const Datum &value) const {
  std::memcpy(address, mask ? static_cast<const void *>(&value.bits) : value.array->address(),
              bytes);
}

void Buffer::freeMemory() {
  if (heap)
    heap->heldBytes -= size;
  std::free(bytes);
  std::free(written);
  bytes = written = nullptr;
  heap = nullptr;
}

void Buffer::countIn(Heap &counter) {
  heap = &counter;
  heap->heldBytes += size;
  heap->peakBytes = std::max(heap->peakBytes, heap->heldBytes);
}

bool Buffer::trackWrites(bool areWritten) {
  written = static_cast<char *>(std::calloc(std::max<int64_t>(size, 1), 1));
  if (written && areWritten)
    std::memset(written, 1, size);
  return written != nullptr;
}

int64_t sarek::interp::denseBytes(Element element, ArrayRef<int64_t> sizes) {
  uint64_t bytes = element.bytes;
  for (int64_t size : sizes)
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return std::min<uint64_t>(bytes, std::numeric_limits<int64_t>::max());
}

uint64_t sarek::interp::bitsOf(Attribute scalar) {
  if (auto real = dyn_cast<FloatAttr>(scalar))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(scalar).getValue().getZExtValue();
}

ArrayPtr Array::allocate(Element element, ArrayRef<int64_t> sizes) {
  int64_t size = denseBytes(element, sizes);
  auto *bytes = static_cast<char *>(std::calloc(std::max<int64_t>(size, 1), 1));
  if (!bytes)
    return nullptr;
  ArrayPtr array = new Array;
  array->buffer = new Buffer;
  array->buffer->bytes = bytes;
  array->buffer->size = size;
  array->element = element;
  array->reshape(sizes);
  return array;
}

ArrayPtr Array::fromConstant(DenseElementsAttr constant) {
  Element element = Element::of(constant.getType());
  ArrayPtr array = allocate(element, constant.getType().getShape());
  if (!array)
    return nullptr;
  for (auto [position, value] : llvm::enumerate(constant.getValues<Attribute>()))
    element.write(array->address() + position * element.bytes, {bitsOf(value)});
  return array;
}

ArrayPtr Array::row(int64_t index) const {
  ArrayPtr row = view();
  row->offset += index * strides.front();
  row->sizes.erase(row->sizes.begin());
  row->strides.erase(row->strides.begin());
  return row;
}

int64_t Array::count() const { return denseBytes({.bytes = 1}, sizes); }

bool Array::isDense() const {
  if (llvm::is_contained(sizes, 0))
    return true;
  int64_t expected = element.bytes;
  for (size_t dimension = sizes.size(); dimension-- > 0; expected *= sizes[dimension])
    if (sizes[dimension] != 1 && strides[dimension] != expected)
      return false;
  return true;
}

void Array::copyTo(char *packed) const {
  if (count() > 0 && isDense()) {
    std::memcpy(packed, address(), count() * element.bytes);
    return;
  }
  for (Odometer at(sizes); !at.atEnd(); at.advance(), packed += element.bytes)
    std::memcpy(packed, buffer->bytes + at.offsetIn(*this), element.bytes);
}

void Array::reshape(ArrayRef<int64_t> newSizes) {
  sizes.assign(newSizes);
  strides.resize(sizes.size());
  uint64_t stride = element.bytes;
  for (size_t dimension = sizes.size(); dimension-- > 0; stride *= sizes[dimension])
    strides[dimension] = stride;
}

void Odometer::advance() {
  for (size_t dimension = sizes.size(); dimension-- > 0; indices[dimension] = 0)
    if (++indices[dimension] < sizes[dimension])
      return;
  ended = true;
}

int64_t Odometer::offsetIn(const Array &array) const {
  int64_t offset = array.offset;
  for (size_t dimension = 0, rank = indices.size(); dimension < rank; ++dimension)
    offset += indices[dimension] * array.strides[dimension];
  return offset;
}

void sarek::interp::copyElements(const Array &from, const Array &to) {
  const Buffer &source = *from.buffer, &target = *to.buffer;
  auto copyRun = [&](int64_t sourceOffset, int64_t targetOffset, int64_t bytes) {
    std::memcpy(target.bytes + targetOffset, source.bytes + sourceOffset, bytes);
    if (target.written && source.written)
      std::memcpy(target.written + targetOffset, source.written + sourceOffset, bytes);
    else if (target.written)
      std::memset(target.written + targetOffset, 1, bytes);
  };
  if (from.count() == 0)
    return;
  if (from.isDense() && to.isDense())
    return copyRun(from.offset, to.offset, from.count() * from.element.bytes);
  for (Odometer at(from.sizes); !at.atEnd(); at.advance())
    copyRun(at.offsetIn(from), at.offsetIn(to), from.element.bytes);
}
