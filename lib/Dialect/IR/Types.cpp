#include "Sarek/IR/Types.h"

#include "Dialect/IR/AggregateStorage.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/Layout.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sarek;
using sarek::detail::AggregateStorage;

MLIR_DEFINE_EXPLICIT_TYPE_ID(sarek::RecordType)
MLIR_DEFINE_EXPLICIT_TYPE_ID(sarek::VariantType)

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// The types that an aggregate holds directly.
static SmallVector<Type> contentsOf(ArrayRef<Type> members) {
  SmallVector<Type> contents;
  for (Type member : members) {
    if (auto payload = dyn_cast<TupleType>(member))
      llvm::append_range(contents, payload.getTypes());
    else
      contents.push_back(member);
  }
  return contents;
}

static std::pair<unsigned, uint64_t> countDepthAndParts(ArrayRef<Type> contents) {
  unsigned depth = 1;
  uint64_t parts = 1;
  for (Type type : contents) {
    if (isAggregate(type))
      depth = std::max(depth, AggregateStorage::of(type).depth + 1);
    parts += isAggregate(type) ? AggregateStorage::of(type).parts : 1;
  }
  return {depth, parts};
}

static std::string positionName(size_t position) { return "_" + std::to_string(position); }

AggregateStorage *AggregateStorage::construct(TypeStorageAllocator &allocator, const KeyTy &key) {
  auto *storage = new (allocator.allocate<AggregateStorage>()) AggregateStorage;
  auto [name, labels, members] = key;
  storage->name = name;
  storage->labels = allocator.copyInto(labels);
  storage->members = allocator.copyInto(members);
  auto isPositional = [](auto label) { return label.value() == positionName(label.index()); };
  storage->isTuple = llvm::all_of(members, isElement) &&
                     llvm::all_of(llvm::enumerate(labels), isPositional) &&
                     name == tupleShapeName(members);
  std::tie(storage->depth, storage->parts) = countDepthAndParts(contentsOf(members));
  storage->layOut(allocator);
  return storage;
}

static LogicalResult verifyContents(ErrorEmitter error, ArrayRef<Type> contents) {
  for (Type type : contents)
    if (!isElement(type))
      return error() << "expected an aggregate to hold scalars and aggregates, but it holds "
                     << type;
  auto [depth, parts] = countDepthAndParts(contents);
  if (depth > deepestAggregate)
    return error() << "aggregates are nested more than " << deepestAggregate << " deep";
  if (parts > mostAggregateParts)
    return error() << "this aggregate has " << parts << " parts, counting nested ones, but the "
                   << "limit is " << mostAggregateParts;
  return success();
}

static LogicalResult verifyLabels(ErrorEmitter error, StringRef name, ArrayRef<StringAttr> labels,
                                  size_t members, StringRef what) {
  if (name.empty())
    return error() << "expected the type to have a name";
  if (labels.empty() || labels.size() != members)
    return error() << "expected '" << name << "' to have at least one " << what
                   << ", and a name for each";
  DenseSet<StringAttr> seen;
  for (StringAttr label : labels) {
    if (label.empty())
      return error() << "expected each " << what << " of '" << name << "' to have a name";
    if (!seen.insert(label).second)
      return error() << "'" << name << "' has the " << what << " '" << label.getValue()
                     << "' twice";
  }
  return success();
}

static std::optional<unsigned> findLabel(ArrayRef<StringAttr> labels, StringRef name) {
  const auto *found = llvm::find(labels, name);
  return found == labels.end() ? std::nullopt : std::optional<unsigned>(found - labels.begin());
}

RecordType RecordType::get(StringAttr name, ArrayRef<StringAttr> fieldNames,
                           ArrayRef<Type> fieldTypes) {
  return Base::get(name.getContext(), name, fieldNames, fieldTypes);
}

RecordType RecordType::getTuple(MLIRContext *context, ArrayRef<Type> fieldTypes) {
  SmallVector<StringAttr> names;
  for (size_t position : llvm::seq(fieldTypes.size()))
    names.push_back(StringAttr::get(context, positionName(position)));
  return get(StringAttr::get(context, tupleShapeName(fieldTypes)), names, fieldTypes);
}

LogicalResult RecordType::verifyInvariants(ErrorEmitter error, StringAttr name,
                                           ArrayRef<StringAttr> fieldNames,
                                           ArrayRef<Type> fieldTypes) {
  return success(succeeded(verifyLabels(error, name, fieldNames, fieldTypes.size(), "field")) &&
                 succeeded(verifyContents(error, fieldTypes)));
}

StringRef RecordType::getName() const { return getImpl()->name; }
bool RecordType::isTuple() const { return getImpl()->isTuple; }
ArrayRef<StringAttr> RecordType::getFieldNames() const { return getImpl()->labels; }
ArrayRef<Type> RecordType::getFieldTypes() const { return getImpl()->members; }

std::optional<unsigned> RecordType::findField(StringRef fieldName) const {
  return findLabel(getFieldNames(), fieldName);
}

VariantType VariantType::get(StringAttr name, ArrayRef<StringAttr> caseNames,
                             ArrayRef<Type> payloads) {
  return Base::get(name.getContext(), name, caseNames, payloads);
}

LogicalResult VariantType::verifyInvariants(ErrorEmitter error, StringAttr name,
                                            ArrayRef<StringAttr> caseNames,
                                            ArrayRef<Type> payloads) {
  if (!llvm::all_of(payloads, llvm::IsaPred<TupleType>))
    return error() << "expected a list of types for each case";
  return success(succeeded(verifyLabels(error, name, caseNames, payloads.size(), "case")) &&
                 succeeded(verifyContents(error, contentsOf(payloads))));
}

StringRef VariantType::getName() const { return getImpl()->name; }
ArrayRef<StringAttr> VariantType::getCaseNames() const { return getImpl()->labels; }

ArrayRef<Type> VariantType::getPayload(unsigned tag) const {
  return cast<TupleType>(getImpl()->members[tag]).getTypes();
}

std::optional<unsigned> VariantType::findCase(StringRef caseName) const {
  return findLabel(getCaseNames(), caseName);
}

/// `<"Name", label member, ...>`
template <typename Aggregate>
static Type parseNamed(AsmParser &parser, function_ref<ParseResult(Type &)> parseMember) {
  std::string name;
  SmallVector<StringAttr> labels;
  SmallVector<Type> members;
  if (parser.parseLess() || parser.parseKeywordOrString(&name))
    return nullptr;
  while (succeeded(parser.parseOptionalComma())) {
    std::string label;
    if (parser.parseKeywordOrString(&label) || parseMember(members.emplace_back()))
      return nullptr;
    labels.push_back(parser.getBuilder().getStringAttr(label));
  }
  if (parser.parseGreater())
    return nullptr;
  return parser.getChecked<Aggregate>(parser.getContext(), parser.getBuilder().getStringAttr(name),
                                      ArrayRef(labels), ArrayRef(members));
}

static ParseResult parseTypes(AsmParser &parser, AsmParser::Delimiter delimiter,
                              SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList(delimiter,
                                        [&] { return parser.parseType(types.emplace_back()); });
}

Type SarekDialect::parseType(DialectAsmParser &parser) const {
  auto error = [&] { return parser.emitError(parser.getNameLoc()); };
  // The parser recurses, so the depth is tested on the way in as well.
  static thread_local unsigned depth = 0;
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > deepestAggregate) {
    error() << "aggregates are nested more than " << deepestAggregate << " deep";
    return nullptr;
  }

  if (succeeded(parser.parseOptionalKeyword("record")))
    return parseNamed<RecordType>(parser, [&](Type &type) { return parser.parseColonType(type); });
  if (succeeded(parser.parseOptionalKeyword("variant")))
    return parseNamed<VariantType>(parser, [&](Type &payload) {
      SmallVector<Type> types;
      if (parseTypes(parser, AsmParser::Delimiter::OptionalParen, types))
        return failure();
      payload = TupleType::get(getContext(), types);
      return success();
    });
  if (failed(parser.parseOptionalKeyword("tuple"))) {
    error() << "expected 'record', 'tuple' or 'variant'";
    return nullptr;
  }
  SmallVector<Type> fields;
  if (parseTypes(parser, AsmParser::Delimiter::LessGreater, fields) ||
      failed(verifyContents(error, fields)))
    return nullptr;
  if (fields.empty()) {
    error() << "expected a tuple to have at least one field";
    return nullptr;
  }
  return RecordType::getTuple(getContext(), fields);
}

void SarekDialect::printType(Type type, DialectAsmPrinter &printer) const {
  const AggregateStorage &aggregate = AggregateStorage::of(type);
  if (aggregate.isTuple) {
    printer << "tuple<" << aggregate.members << '>';
    return;
  }
  printer << (isa<RecordType>(type) ? "record<" : "variant<");
  printer.printString(aggregate.name);
  for (auto [label, member] : llvm::zip(aggregate.labels, aggregate.members)) {
    printer << ", ";
    printer.printKeywordOrString(label);
    auto payload = dyn_cast<TupleType>(member);
    if (!payload)
      printer << ": " << member;
    else if (payload.size() != 0)
      printer << '(' << payload.getTypes() << ')';
  }
  printer << '>';
}

namespace {

/// Prints `!Point`, with its definition at the top of the file.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &out) const final {
    if (!isAggregate(type) || AggregateStorage::of(type).isTuple)
      return AliasResult::NoAlias;
    StringRef name = AggregateStorage::of(type).name;
    if (!llvm::isAlpha(name.front()) || !llvm::all_of(name, llvm::isAlnum))
      return AliasResult::NoAlias;
    out << name;
    return AliasResult::FinalAlias;
  }
};

} // namespace

void SarekDialect::addAggregateTypes() {
  addTypes<RecordType, VariantType>();
  addInterfaces<Aliases>();
}
