#include "Compiler/DescribeEntry.h"

#include "Sarek/IR/Layout.h"
#include "Values/Schema.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static ElementLayout::Kind kindOf(const Schema &schema) {
  using enum ElementLayout::Kind;
  if (schema.kind != Schema::Scalar)
    return schema.kind == Schema::Variant ? Variant
                                          : (schema.kind == Schema::Tuple ? Tuple : Record);
  if (schema.type.isInteger(1))
    return Bool;
  if (schema.type.isIndex())
    return Index;
  if (schema.type.isBF16())
    return BFloat16;
  unsigned width = llvm::Log2_64(schema.size);
  return schema.format.isFloat() ? std::array{Float16, Float32, Float64}[width - 1]
                                 : std::array{Int8, Int16, Int32, Int64}[width];
}

static ElementLayout layoutOf(const Schema &schema) {
  ElementLayout layout{.kind = kindOf(schema),
                       .size = schema.size,
                       .partName = schema.name,
                       .offset = schema.offset};
  for (const Schema &part : schema.parts) {
    layout.parts.push_back(layoutOf(part));
    layout.alignment = std::max(layout.alignment, layout.parts.back().alignment);
  }
  if (schema.type) {
    layout.alignment = alignOf(schema.type);
    layout.name = TypeSwitch<Type, std::string>(schema.type)
                      .Case<RecordType, VariantType>([](auto type) { return type.getName().str(); })
                      .Default(spellType);
  }
  return layout;
}

static ValueLayout layoutOf(Type type, DictionaryAttr attributes) {
  ValueLayout layout{.element = layoutOf(Schema::of(getElementTypeOrSelf(type))),
                     .isUnsigned = attributes && attributes.contains("sarek.unsigned"),
                     .type = spellType(type)};
  if (isa<ShapedType>(type))
    layout.kind = isa<MemRefType>(type) ? ValueLayout::Kind::MemRef : ValueLayout::Kind::Tensor;
  for (int64_t size : declaredShape(type))
    layout.shape.push_back(ShapedType::isDynamic(size) ? ValueLayout::dynamic : size);
  if (layout.element.isAggregate())
    layout.wordsPerElement = static_cast<int64_t>(layout.element.size / layout.element.alignment);
  return layout;
}

FailureOr<Signature> sarek::describeEntry(ModuleOp source, StringRef name) {
  auto entry = source.lookupSymbol<func::FuncOp>(name);
  if (!entry || entry.isExternal())
    return emitError(source.getLoc()) << "there is no function @" << name;
  for (ArrayRef<Type> types : {entry.getArgumentTypes(), entry.getResultTypes()})
    for (Type type : types)
      if (!isHostType(type))
        return entry.emitError() << "an entry function takes and returns scalars, aggregates, and "
                                    "ranked tensors or memrefs of them, but @"
                                 << name << " has " << type;
  Signature signature;
  for (auto [number, type] : llvm::enumerate(entry.getArgumentTypes()))
    signature.arguments.push_back(layoutOf(type, entry.getArgAttrDict(number)));
  for (auto [number, type] : llvm::enumerate(entry.getResultTypes()))
    signature.results.push_back(layoutOf(type, entry.getResultAttrDict(number)));
  return signature;
}
