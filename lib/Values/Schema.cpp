#include "Values/Schema.h"

#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/Layout.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

static NumberFormat formatOf(Type scalar, Signedness signedness) {
  unsigned bytes = scalarBytes(scalar);
  if (scalar.isInteger(1))
    return {NumberFormat::Bool, bytes};
  if (isa<FloatType>(scalar))
    return {scalar.isBF16() ? NumberFormat::BrainFloat : NumberFormat::Float, bytes};
  return {signedness == Signedness::Signed ? NumberFormat::Signed : NumberFormat::Unsigned, bytes};
}

static Schema partOf(Schema part, const Twine &name, uint64_t offset) {
  part.name = name.str();
  part.offset = offset;
  return part;
}

static Schema payloadOf(VariantType variant, unsigned tag, Signedness signedness) {
  uint64_t start = unionOffset(variant);
  Schema payload{.kind = Schema::Tuple, .size = sizeOf(variant) - start};
  for (auto [position, type, offset] :
       llvm::enumerate(variant.getPayload(tag), payloadOffsets(variant, tag)))
    payload.parts.push_back(
        partOf(Schema::of(type, signedness), "_" + Twine(position), offset - start));
  return partOf(std::move(payload), variant.getCaseNames()[tag].getValue(), start);
}

Schema Schema::of(Type element, Signedness signedness) {
  Schema schema{.type = element, .size = sizeOf(element)};
  if (auto record = dyn_cast<RecordType>(element)) {
    schema.kind = record.isTuple() ? Tuple : Record;
    for (auto [name, type, offset] :
         llvm::zip_equal(record.getFieldNames(), record.getFieldTypes(), fieldOffsets(record)))
      schema.parts.push_back(partOf(of(type, signedness), name.getValue(), offset));
  } else if (auto variant = dyn_cast<VariantType>(element)) {
    schema.kind = Variant;
    for (unsigned tag = 0; tag < variant.getNumCases(); ++tag)
      schema.parts.push_back(payloadOf(variant, tag, signedness));
  } else {
    schema.format = formatOf(element, signedness);
  }
  for (auto [position, part] : llvm::enumerate(schema.parts))
    schema.positionsByName[part.name] = position;
  return schema;
}

int32_t Schema::tagAt(const char *bytes) {
  int32_t tag = 0;
  std::memcpy(&tag, bytes, sizeof tag);
  return tag;
}

const Schema *Schema::caseAt(const char *bytes) const {
  int32_t tag = tagAt(bytes);
  return tag >= 0 && tag < std::ssize(parts) ? &parts[tag] : nullptr;
}

const Schema *Schema::partNamed(StringRef partName) const {
  auto found = positionsByName.find(partName);
  return found == positionsByName.end() ? nullptr : &parts[found->second];
}

std::string Schema::partNames() const {
  return llvm::join(llvm::map_to_vector(parts, [](const Schema &part) { return part.name; }), ", ");
}

bool sarek::isHostType(Type type) {
  return isElement(isa<RankedTensorType, MemRefType>(type) ? getElementTypeOrSelf(type) : type);
}

ArrayRef<int64_t> sarek::declaredShape(Type type) {
  auto array = dyn_cast<ShapedType>(type);
  return array ? array.getShape() : ArrayRef<int64_t>();
}

llvm::Expected<HostValue> sarek::allocateAs(Type type, ArrayRef<int64_t> shape) {
  if (succeeded(verifyCompatibleShape(shape, declaredShape(type))))
    return HostValue::allocate(getElementTypeOrSelf(type), shape);
  if (shape.empty())
    return llvm::createStringError(
        llvm::formatv("expected {0}, but found a single value", spellType(type)).str());
  return llvm::createStringError(llvm::formatv("expected {0}, but found an array of shape {1:$[x]}",
                                               spellType(type), llvm::iterator_range(shape))
                                     .str());
}

std::string sarek::spellType(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}
