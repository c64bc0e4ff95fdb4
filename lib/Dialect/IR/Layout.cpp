#include "Sarek/IR/Layout.h"

#include "Dialect/IR/AggregateStorage.h"
#include "Sarek/IR/Dialect.h"

using namespace mlir;
using namespace sarek;
using sarek::detail::AggregateStorage;

static constexpr uint64_t tagBytes = 4;

void AggregateStorage::layOut(TypeStorageAllocator &allocator) {
  SmallVector<ArrayRef<Type>> structs;
  bool isVariant = !members.empty() && isa<TupleType>(members.front());
  if (isVariant) {
    for (Type payload : members)
      structs.push_back(cast<TupleType>(payload).getTypes());
    alignment = tagBytes;
  } else {
    structs.push_back(members);
  }
  for (ArrayRef<Type> fields : structs)
    for (Type field : fields)
      alignment = std::max(alignment, alignOf(field));

  // The union follows the tag at its own alignment, and the tag is no larger than that.
  uint64_t start = isVariant ? alignment : 0;
  SmallVector<ArrayRef<uint64_t>> lists;
  for (ArrayRef<Type> fields : structs) {
    SmallVector<uint64_t> list;
    uint64_t end = start;
    for (Type field : fields) {
      list.push_back(llvm::alignTo(end, alignOf(field)));
      end = list.back() + sizeOf(field);
    }
    size = std::max(size, llvm::alignTo(end, alignment));
    lists.push_back(allocator.copyInto(ArrayRef(list)));
  }
  offsets = allocator.copyInto(ArrayRef(lists));
}

uint64_t sarek::sizeOf(Type element) {
  return isAggregate(element) ? AggregateStorage::of(element).size : scalarBytes(element);
}

uint64_t sarek::alignOf(Type element) {
  return isAggregate(element) ? AggregateStorage::of(element).alignment : scalarBytes(element);
}

ArrayRef<uint64_t> sarek::fieldOffsets(RecordType record) {
  return AggregateStorage::of(record).offsets.front();
}

uint64_t sarek::unionOffset(VariantType variant) { return alignOf(variant); }

ArrayRef<uint64_t> sarek::payloadOffsets(VariantType variant, unsigned tag) {
  return AggregateStorage::of(variant).offsets[tag];
}

static constexpr StringLiteral tuplePrefix = "_tup";

/// The word for any field but a tuple.
static std::string wordFor(Type type) {
  if (isAggregate(type)) {
    StringRef name = AggregateStorage::of(type).name;
    return (Twine(name.size()) + name).str();
  }
  if (type.isIndex())
    return "index";
  if (type.isInteger(1))
    return "bool";
  StringRef kind = type.isBF16() ? "bfloat" : type.isInteger() ? "int" : "float";
  return (kind + Twine(type.getIntOrFloatBitWidth())).str();
}

std::string sarek::tupleShapeName(ArrayRef<Type> fieldTypes) {
  std::string name(tuplePrefix);
  for (Type field : fieldTypes) {
    auto record = dyn_cast<RecordType>(field);
    if (record && record.isTuple())
      name += (tuplePrefix + Twine(record.getNumFields()) +
               record.getName().drop_front(tuplePrefix.size()))
                  .str();
    else
      name += "_" + wordFor(field);
  }
  return name;
}

namespace {

/// Reads a tuple shape's name from left to right.
struct ShapeNameReader {
  MLIRContext *context;
  StringRef rest;
  SmallVector<Type> known;

  /// A tuple of `count` fields, or of all that are left.
  RecordType readTuple(std::optional<unsigned> count, unsigned depth) {
    SmallVector<Type> fields;
    uint64_t parts = 1;
    while (count ? fields.size() < *count : !rest.empty()) {
      Type field = readField(depth);
      if (!field)
        return nullptr;
      fields.push_back(field);
      parts += isAggregate(field) ? AggregateStorage::of(field).parts : 1;
    }
    if (fields.empty() || parts > mostAggregateParts)
      return nullptr;
    return RecordType::getTuple(context, fields);
  }

  Type readField(unsigned depth) {
    if (rest.consume_front(tuplePrefix)) {
      unsigned count = 0;
      if (rest.consumeInteger(10, count) || depth == deepestAggregate)
        return nullptr;
      return readTuple(count, depth + 1);
    }
    for (Type type : known) {
      unsigned inner = isAggregate(type) ? AggregateStorage::of(type).depth : 0;
      if (depth + inner <= deepestAggregate && rest.consume_front("_" + wordFor(type)))
        return type;
    }
    return nullptr;
  }
};

} // namespace

RecordType sarek::findTupleShape(MLIRContext *context, StringRef name, ArrayRef<Type> named) {
  StringRef fields = name;
  if (!fields.consume_front(tuplePrefix))
    return nullptr;
  Builder b(context);
  ShapeNameReader reader{context,
                         fields,
                         {b.getI1Type(), b.getI8Type(), b.getI16Type(), b.getI32Type(),
                          b.getI64Type(), b.getIndexType(), b.getF16Type(), b.getBF16Type(),
                          b.getF32Type(), b.getF64Type()}};
  llvm::append_range(reader.known, llvm::make_filter_range(named, isAggregate));
  RecordType tuple = reader.readTuple(std::nullopt, 1);
  return tuple && tuple.getName() == name ? tuple : nullptr;
}
