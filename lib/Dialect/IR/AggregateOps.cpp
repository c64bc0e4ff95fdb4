#include "Sarek/IR/AggregateOps.h"

#include "Dialect/IR/Body.h"
#include "Sarek/IR/ArrayOps.h"

using namespace mlir;
using namespace sarek;

using Operand = OpAsmParser::UnresolvedOperand;

static std::string listNames(ArrayRef<StringAttr> names) {
  auto quote = [](StringAttr name) { return "'" + name.str() + "'"; };
  return llvm::join(llvm::map_to_vector(names, quote), ", ");
}

/// `{attributes} : !Type`
template <typename Aggregate>
static ParseResult parseAggregateType(OpAsmParser &parser, OperationState &state, Aggregate &type) {
  Type written;
  if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(written))
    return failure();
  type = dyn_cast<Aggregate>(written);
  if (type)
    return success();
  return parser.emitError(parser.getNameLoc(), "expected ")
         << (std::is_same_v<Aggregate, RecordType> ? "a record or a tuple" : "a variant")
         << ", but got " << written;
}

static void printAggregateType(OpAsmPrinter &printer, Operation *op, Type type) {
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  printer << " : " << type;
}

/// Resolves the values that `what` is made of.
static ParseResult resolveContents(OpAsmParser &parser, OperationState &state, StringRef what,
                                   ArrayRef<Operand> values, ArrayRef<Type> types) {
  if (values.size() != types.size())
    return parser.emitError(parser.getNameLoc(), "expected '")
           << what << "' to be given (" << types << "), but it is given " << values.size()
           << (values.size() == 1 ? " value" : " values");
  return parser.resolveOperands(values, types, parser.getNameLoc(), state.operands);
}

static LogicalResult verifyContents(Operation *op, StringRef what, TypeRange expected) {
  if (op->getOperandTypes() == expected)
    return success();
  return op->emitOpError() << "expected '" << what << "' to be given (" << expected
                           << "), but it is given (" << op->getOperandTypes() << ")";
}

namespace {

/// `%p["x"]` or `%t[0]`. What it means is known only once the type that follows it has been read.
struct FieldReference {
  Operand record;
  SMLoc place;
  std::optional<std::string> name;
  uint32_t number = 0;

  ParseResult parse(OpAsmParser &parser) {
    if (parser.parseOperand(record) || parser.parseLSquare() || parser.getCurrentLocation(&place))
      return failure();
    if (std::string written; succeeded(parser.parseOptionalKeywordOrString(&written)))
      name = written;
    else if (parser.parseInteger(number))
      return failure();
    return parser.parseRSquare();
  }

  ParseResult resolve(OpAsmParser &parser, OperationState &state, RecordType type) {
    if (name)
      number = type.findField(*name).value_or(type.getNumFields());
    if (number >= type.getNumFields())
      return parser.emitError(place) << "'" << type.getName() << "' has no field "
                                     << (name ? "'" + *name + "'" : std::to_string(number))
                                     << "; its fields are " << listNames(type.getFieldNames());
    state.addAttribute("field", parser.getBuilder().getI32IntegerAttr(number));
    return parser.resolveOperand(record, type, state.operands);
  }
};

} // namespace

static void printField(OpAsmPrinter &printer, TypedValue<RecordType> record, unsigned field) {
  printer << ' ' << record << '[';
  if (record.getType().isTuple())
    printer << field;
  else
    printer.printString(record.getType().getFieldNames()[field]);
  printer << ']';
}

static LogicalResult verifyField(Operation *op, RecordType record, unsigned field, Type type) {
  if (field >= record.getNumFields())
    return op->emitOpError() << "expected a field of '" << record.getName() << "', which has "
                             << record.getNumFields() << ", but got number " << field;
  if (type != record.getFieldTypes()[field])
    return op->emitOpError() << "expected " << record.getFieldTypes()[field] << " for field '"
                             << record.getFieldNames()[field].getValue() << "', but got " << type;
  return success();
}

static FailureOr<unsigned> resolveCase(OpAsmParser &parser, SMLoc place, VariantType type,
                                       StringRef name) {
  if (std::optional<unsigned> tag = type.findCase(name))
    return *tag;
  return parser.emitError(place) << "'" << type.getName() << "' has no case '" << name
                                 << "'; its cases are " << listNames(type.getCaseNames());
}

static LogicalResult verifyTag(Operation *op, VariantType type, unsigned tag) {
  if (tag < type.getNumCases())
    return success();
  return op->emitOpError() << "expected a case of '" << type.getName() << "', which has "
                           << type.getNumCases() << ", but got tag " << tag;
}

ParseResult MakeOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<Operand> fields;
  RecordType type;
  if (parser.parseOperandList(fields, OpAsmParser::Delimiter::Paren) ||
      parseAggregateType(parser, state, type))
    return failure();
  state.addTypes(type);
  return resolveContents(parser, state, type.getName(), fields, type.getFieldTypes());
}

void MakeOp::print(OpAsmPrinter &printer) {
  printer << '(' << getFields() << ')';
  printAggregateType(printer, *this, getType());
}

LogicalResult MakeOp::verify() {
  return verifyContents(*this, getType().getName(), getType().getFieldTypes());
}

/// The record that `value` is field number `field` of, if it is.
static Value sourceOfField(Value value, unsigned field) {
  auto get = value.getDefiningOp<GetOp>();
  return get && get.getField() == field ? Value(get.getRecord()) : Value();
}

OpFoldResult MakeOp::fold(FoldAdaptor) {
  Value source = sourceOfField(getFields().front(), 0);
  if (!source || source.getType() != getType())
    return {};
  for (auto [field, value] : llvm::enumerate(getFields()))
    if (sourceOfField(value, field) != source)
      return {};
  return source;
}

ParseResult GetOp::parse(OpAsmParser &parser, OperationState &state) {
  FieldReference field;
  RecordType type;
  if (field.parse(parser) || parseAggregateType(parser, state, type) ||
      field.resolve(parser, state, type))
    return failure();
  state.addTypes(type.getFieldTypes()[field.number]);
  return success();
}

void GetOp::print(OpAsmPrinter &printer) {
  printField(printer, getRecord(), getField());
  printAggregateType(printer, *this, getRecord().getType());
}

LogicalResult GetOp::verify() {
  return verifyField(*this, getRecord().getType(), getField(), getType());
}

OpFoldResult GetOp::fold(FoldAdaptor) {
  if (auto make = getRecord().getDefiningOp<MakeOp>())
    return make.getFields()[getField()];
  auto with = getRecord().getDefiningOp<WithOp>();
  if (!with)
    return {};
  if (with.getField() == getField())
    return with.getValue();
  getRecordMutable().assign(with.getRecord());
  return getResult();
}

ParseResult WithOp::parse(OpAsmParser &parser, OperationState &state) {
  FieldReference field;
  Operand value;
  RecordType type;
  if (field.parse(parser) || parser.parseEqual() || parser.parseOperand(value) ||
      parseAggregateType(parser, state, type) || field.resolve(parser, state, type))
    return failure();
  state.addTypes(type);
  return parser.resolveOperand(value, type.getFieldTypes()[field.number], state.operands);
}

void WithOp::print(OpAsmPrinter &printer) {
  printField(printer, getRecord(), getField());
  printer << " = " << getValue();
  printAggregateType(printer, *this, getType());
}

LogicalResult WithOp::verify() {
  if (getType() != getRecord().getType())
    return emitOpError() << "expected the result to be a " << getRecord().getType();
  return verifyField(*this, getType(), getField(), getValue().getType());
}

OpFoldResult WithOp::fold(FoldAdaptor) {
  return sourceOfField(getValue(), getField()) == getRecord() ? getRecord() : OpFoldResult();
}

ParseResult ConstructOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc place = parser.getCurrentLocation();
  std::string name;
  SmallVector<Operand> payload;
  VariantType type;
  if (parser.parseKeywordOrString(&name) ||
      parser.parseOperandList(payload, OpAsmParser::Delimiter::OptionalParen) ||
      parseAggregateType(parser, state, type))
    return failure();
  FailureOr<unsigned> tag = resolveCase(parser, place, type, name);
  if (failed(tag))
    return failure();
  state.addAttribute(getTagAttrName(state.name), parser.getBuilder().getI32IntegerAttr(*tag));
  state.addTypes(type);
  return resolveContents(parser, state, name, payload, type.getPayload(*tag));
}

void ConstructOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printKeywordOrString(getType().getCaseNames()[getTag()]);
  if (!getPayload().empty())
    printer << '(' << getPayload() << ')';
  printAggregateType(printer, *this, getType());
}

LogicalResult ConstructOp::verify() {
  if (failed(verifyTag(*this, getType(), getTag())))
    return failure();
  return verifyContents(*this, getType().getCaseNames()[getTag()], getType().getPayload(getTag()));
}

/// A body that gives no values may leave its `sarek.yield` out, as those of `scf.if` may.
static ParseResult parseCaseBody(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::Argument> payload;
  Region &body = *state.addRegion();
  if (parser.parseArgumentList(payload, OpAsmParser::Delimiter::OptionalParen,
                               /*allowType=*/true) ||
      parser.parseRegion(body, payload))
    return failure();
  Block &block = body.empty() ? body.emplaceBlock() : body.back();
  if (!block.mightHaveTerminator()) {
    OpBuilder builder(parser.getContext());
    builder.setInsertionPointToEnd(&block);
    YieldOp::create(builder, state.location, ValueRange());
  }
  return success();
}

ParseResult MatchOp::parse(OpAsmParser &parser, OperationState &state) {
  Operand variant;
  VariantType type;
  if (parser.parseOperand(variant) || parseAggregateType(parser, state, type) ||
      parser.resolveOperand(variant, type, state.operands) ||
      parser.parseOptionalArrowTypeList(state.types))
    return failure();
  SmallVector<int32_t> tags;
  while (succeeded(parser.parseOptionalKeyword("case"))) {
    SMLoc place = parser.getCurrentLocation();
    std::string name;
    if (parser.parseKeywordOrString(&name))
      return failure();
    FailureOr<unsigned> tag = resolveCase(parser, place, type, name);
    if (failed(tag) || parseCaseBody(parser, state))
      return failure();
    tags.push_back(static_cast<int32_t>(*tag));
  }
  state.addAttribute(getTagsAttrName(state.name), parser.getBuilder().getDenseI32ArrayAttr(tags));
  if (succeeded(parser.parseOptionalKeyword("default")) && parseCaseBody(parser, state))
    return failure();
  if (SMLoc place = parser.getCurrentLocation(); succeeded(parser.parseOptionalKeyword("case")))
    return parser.emitError(place, "expected every case to come before the default");
  return success();
}

void MatchOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getVariant();
  printAggregateType(printer, *this, getVariant().getType());
  printer.printOptionalArrowTypeList(getResultTypes());
  for (auto [number, body] : llvm::enumerate(getBodies())) {
    printer.printNewline();
    if (number < getTags().size()) {
      printer << "case ";
      printer.printKeywordOrString(getVariant().getType().getCaseNames()[getTags()[number]]);
    } else {
      printer << "default";
    }
    if (body.getNumArguments() != 0) {
      printBody(printer, *this, body);
    } else {
      printer << ' ';
      printer.printRegion(body);
    }
  }
}

static LogicalResult verifyCaseBody(MatchOp op, const Twine &what, Block &body, TypeRange payload) {
  if (body.getArgumentTypes() != payload)
    return op.emitOpError() << "expected " << what << " to take (" << payload << "), but it takes ("
                            << body.getArgumentTypes() << ")";
  if (body.empty() || !isa<YieldOp>(body.back()))
    return op.emitOpError() << "expected " << what << " to end with 'sarek.yield'";
  if (body.back().getOperandTypes() != op.getResultTypes())
    return body.back().emitError()
           << "'sarek.match' expected " << what << " to yield (" << op.getResultTypes()
           << "), but it yields (" << body.back().getOperandTypes() << ")";
  return success();
}

LogicalResult MatchOp::verify() {
  VariantType type = getVariant().getType();
  if (getBodies().size() != getTags().size() + (hasDefault() ? 1 : 0))
    return emitOpError("expected a body for each case, and at most one default");
  llvm::BitVector covered(type.getNumCases());
  for (auto [tag, body] : llvm::zip(getTags(), getBodies())) {
    if (failed(verifyTag(*this, type, tag)))
      return failure();
    StringRef name = type.getCaseNames()[tag];
    if (covered[tag])
      return emitOpError() << "has the case '" << name << "' twice";
    covered.set(tag);
    if (failed(verifyCaseBody(*this, "case '" + name + "'", body.front(), type.getPayload(tag))))
      return failure();
  }
  if (hasDefault())
    return verifyCaseBody(*this, "the default", getBodies().back().front(), {});

  SmallVector<StringAttr> missing;
  for (unsigned tag : covered.flip().set_bits())
    missing.push_back(type.getCaseNames()[tag]);
  if (!missing.empty())
    return emitOpError() << "has no default, and no case for " << listNames(missing) << " of '"
                         << type.getName() << "'";
  return success();
}

Block &MatchOp::getBodyFor(unsigned tag) {
  return getBodies()[llvm::find(getTags(), static_cast<int32_t>(tag)) - getTags().begin()].front();
}

LogicalResult MatchOp::canonicalize(MatchOp op, PatternRewriter &rewriter) {
  auto known = op.getVariant().getDefiningOp<ConstructOp>();
  if (!known)
    return failure();
  Block &body = op.getBodyFor(known.getTag());
  Operation *yield = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op, known.getPayload().take_front(body.getNumArguments()));
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

#define GET_OP_CLASSES
#include "Sarek/IR/AggregateOps.cpp.inc"

void SarekDialect::addAggregateOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/AggregateOps.cpp.inc"
      >();
}
