#include "Dialect/Transforms/PackedArrays.h"

#include "Dialect/Builder/Lists.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace sarek;

static MemRefLayoutAttrInterface packedLayout(MemRefType type) {
  if (type.getLayout().isIdentity())
    return {};
  auto inWords = [&](int64_t elements) {
    if (ShapedType::isDynamic(elements))
      return elements;
    return llvm::checkedMul(elements, wordCount(type.getElementType()))
        .value_or(ShapedType::kDynamic);
  };
  auto [strides, offset] = type.getStridesAndOffset();
  llvm::transform(strides, strides.begin(), inWords);
  strides.push_back(1);
  return StridedLayoutAttr::get(type.getContext(), inWords(offset), strides);
}

ShapedType sarek::packedType(Type type) {
  Type aggregate = getElementTypeOrSelf(type);
  SmallVector<int64_t> shape;
  if (auto array = dyn_cast<ShapedType>(type))
    llvm::append_range(shape, array.getShape());
  shape.push_back(wordCount(aggregate));
  if (auto buffer = dyn_cast<MemRefType>(type))
    return MemRefType::get(shape, wordType(aggregate), packedLayout(buffer),
                           buffer.getMemorySpace());
  return RankedTensorType::get(shape, wordType(aggregate));
}

Values sarek::readPacked(Emitter &e, ScalarForms &forms, Type aggregate, Value packed,
                         ValueRange indices) {
  Values words;
  for (int64_t word : llvm::seq(wordCount(aggregate))) {
    Values at = concatenate(indices, Values{e.index(word)});
    if (isa<MemRefType>(packed.getType()))
      words.push_back(e.make<memref::LoadOp>(packed, at));
    else
      words.push_back(e.make<tensor::ExtractOp>(packed, at));
  }
  return forms.unpack(e, aggregate, words);
}

void sarek::writePacked(Emitter &e, ScalarForms &forms, Type aggregate, ValueRange scalars,
                        Value buffer, ValueRange indices) {
  for (auto [word, bits] : llvm::enumerate(forms.pack(e, aggregate, scalars)))
    e.make<memref::StoreOp>(bits, buffer, concatenate(indices, Values{e.index(word)}));
}

/// Clones only the ops of its block that `value` needs.
static Value cloneSlice(Emitter &e, Value value, ValueRange arguments) {
  Block *block = value.getParentBlock();
  SetVector<Operation *> needed;
  needed.insert(value.getDefiningOp());
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value operand : needed[next]->getOperands())
      if (operand.getParentBlock() == block && isa<OpResult>(operand))
        needed.insert(operand.getDefiningOp());
  auto ordered = needed.takeVector();
  llvm::sort(ordered, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  IRMapping mapping;
  mapping.map(block->getArguments(), arguments);
  for (Operation *op : ordered)
    e.clone(*op, mapping);
  return mapping.lookup(value);
}

Values sarek::unpackTensor(Emitter &e, ScalarForms &forms, Type type, Value packed) {
  auto array = dyn_cast<RankedTensorType>(type);
  if (!array)
    return readPacked(e, forms, type, packed, {});
  Values sizes = e.dims(packed);
  sizes.pop_back();

  Block element;
  element.addArguments(ValueRange(sizes).getTypes(),
                       SmallVector<Location>(sizes.size(), e.getLoc()));
  Emitter reader(e.getLoc(), e.getContext());
  reader.setInsertionPointToEnd(&element);
  Values parts = readPacked(reader, forms, array.getElementType(), packed, element.getArguments());
  // A loop of its own makes each scalar as cheap as a read, so fusion copies it to its users.
  for (Value &part : parts)
    part = tabulate(e, array.clone(part.getType()), sizes,
                    [&](ValueRange indices) { return cloneSlice(e, part, indices); });
  return parts;
}

Value sarek::packTensor(Emitter &e, ScalarForms &forms, Type type, ValueRange parts) {
  Type aggregate = getElementTypeOrSelf(type);
  auto wordsAt = [&](ValueRange indices) {
    Values scalars = parts;
    if (aggregate != type)
      for (Value &scalar : scalars)
        scalar = elementAt(e, scalar, indices);
    return emitList(e, packedType(aggregate), forms.pack(e, aggregate, scalars));
  };
  Values sizes = aggregate == type ? Values() : e.dims(parts.front());
  if (sizes.empty())
    return wordsAt({});
  return emitFused(e, sizes, packedType(type),
                   [&](const Values &at) { return Values{wordsAt(at)}; })
      .getResult(0);
}
