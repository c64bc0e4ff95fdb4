#include "Conversion/Flatten/View.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

View View::dense(Emitter &e, Value buffer, ValueRange sizes) {
  View view = {buffer, e.index(0), sizes, Values(sizes.size())};
  Scalar stride = e.index(1);
  for (size_t dimension = sizes.size(); dimension-- > 0; stride = stride * sizes[dimension])
    view.strides[dimension] = stride;
  return view;
}

MemRefType View::bufferType(MemRefType type) {
  Type element = type.getElementType();
  if (element.isInteger(1))
    element = IntegerType::get(type.getContext(), 8);
  return MemRefType::get(ShapedType::kDynamic, element, AffineMap(), type.getMemorySpace());
}

/// The sizes of `type` and then, unless it is dense, its offset and strides. Any may be dynamic.
static SmallVector<int64_t> numbersOf(MemRefType type) {
  SmallVector<int64_t> numbers(type.getShape());
  if (!type.getLayout().isIdentity()) {
    auto [strides, offset] = type.getStridesAndOffset();
    numbers.push_back(offset);
    numbers.append(strides);
  }
  return numbers;
}

SmallVector<Type> View::partTypes(MemRefType type) {
  SmallVector<Type> types = {bufferType(type)};
  types.append(llvm::count(numbersOf(type), ShapedType::kDynamic),
               IndexType::get(type.getContext()));
  return types;
}

std::string View::sizeSuffix(ShapedType type, unsigned dimension) {
  bool isLength = dimension == 0 && ShapedType::isStaticShape(type.getShape().drop_front());
  return isLength ? "_len" : "_len" + std::to_string(dimension);
}

SmallVector<std::string> View::partSuffixes(MemRefType type) {
  SmallVector<std::string> suffixes = {""};
  size_t rank = type.getRank();
  for (auto [place, number] : llvm::enumerate(numbersOf(type)))
    if (ShapedType::isDynamic(number))
      suffixes.push_back(place < rank    ? sizeSuffix(type, place)
                         : place == rank ? "_offset"
                                         : "_stride" + std::to_string(place - rank - 1));
  return suffixes;
}

View View::fromParts(Emitter &e, MemRefType type, ValueRange parts) {
  Values numbers;
  unsigned next = 1;
  for (int64_t number : numbersOf(type))
    numbers.push_back(ShapedType::isDynamic(number) ? parts[next++] : e.index(number));
  size_t rank = type.getRank();
  ValueRange sizes = ValueRange(numbers).take_front(rank);
  if (type.getLayout().isIdentity())
    return dense(e, parts.front(), sizes);
  return {parts.front(), numbers[rank], sizes, ValueRange(numbers).take_back(rank)};
}

Values View::parts(Emitter &e, MemRefType type) const {
  Values parts = {buffer};
  if (buffer.getType() != bufferType(type))
    parts.front() = e.make<memref::CastOp>(bufferType(type), buffer);
  for (auto [number, value] :
       llvm::zip(numbersOf(type), concatenate(sizes, Values{offset}, strides)))
    if (ShapedType::isDynamic(number))
      parts.push_back(value);
  return parts;
}

Scalar View::position(Emitter &e, ValueRange indices) const {
  Scalar at = e(offset);
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    at = at + e(index) * stride;
  return at;
}
