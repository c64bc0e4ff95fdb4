#include "Sarek/IR/DerivativeOps.h"

#include "Sarek/IR/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

#define GET_OP_CLASSES
#include "Sarek/IR/DerivativeOps.cpp.inc"

bool sarek::holdsFloats(Type type) {
  if (auto array = dyn_cast<TensorType>(type))
    return holdsFloats(array.getElementType());
  if (auto record = dyn_cast<RecordType>(type))
    return llvm::any_of(record.getFieldTypes(), holdsFloats);
  if (auto variant = dyn_cast<VariantType>(type))
    return llvm::any_of(llvm::seq(variant.getNumCases()), [&](unsigned tag) {
      return llvm::any_of(variant.getPayload(tag), holdsFloats);
    });
  return isa<FloatType>(type);
}

template <typename Op>
static SmallVector<Type> seedTypes(FunctionType callee) {
  return llvm::filter_to_vector(
      std::is_same_v<Op, VjpOp> ? callee.getResults() : callee.getInputs(), holdsFloats);
}

template <typename Op>
static SmallVector<Type> resultTypes(FunctionType callee) {
  SmallVector<Type> types(callee.getResults());
  llvm::copy_if(std::is_same_v<Op, VjpOp> ? callee.getInputs() : callee.getResults(),
                std::back_inserter(types), holdsFloats);
  return types;
}

template <typename Op>
static ParseResult parseDerivative(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<typename Op::Properties>();
  SmallVector<OpAsmParser::UnresolvedOperand> arguments, seeds;
  FunctionType type;
  SMLoc argumentsAt, seedsAt;
  if (parser.parseAttribute(properties.callee) || parser.getCurrentLocation(&argumentsAt) ||
      parser.parseOperandList(arguments, OpAsmParser::Delimiter::Paren) ||
      parser.getCurrentLocation(&seedsAt) || parser.parseKeyword("seeds") ||
      parser.parseOperandList(seeds, OpAsmParser::Delimiter::Paren) ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();

  SmallVector<Type> expected = seedTypes<Op>(type);
  if (seeds.size() != expected.size())
    return parser.emitError(seedsAt)
           << "expected a seed for each " << (std::is_same_v<Op, VjpOp> ? "result" : "argument")
           << " that holds floats, which makes " << expected.size() << ", but got " << seeds.size();
  properties.calleeType = TypeAttr::get(type);
  properties.operandSegmentSizes = {static_cast<int32_t>(arguments.size()),
                                    static_cast<int32_t>(seeds.size())};
  state.addTypes(resultTypes<Op>(type));
  return failure(parser.resolveOperands(arguments, type.getInputs(), argumentsAt, state.operands) ||
                 parser.resolveOperands(seeds, expected, seedsAt, state.operands));
}

template <typename Op>
static void printDerivative(OpAsmPrinter &printer, Op op) {
  printer << ' ' << op.getCalleeAttr() << '(' << op.getArguments() << ") seeds(" << op.getSeeds()
          << ')';
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  printer << " : " << op.getCalleeType();
}

template <typename Op>
static LogicalResult verifyDerivative(Op op) {
  FunctionType callee = op.getCalleeType();
  if (!llvm::equal(op.getArguments().getTypes(), callee.getInputs()) ||
      !llvm::equal(op.getSeeds().getTypes(), seedTypes<Op>(callee)) ||
      !llvm::equal(op.getResultTypes(), resultTypes<Op>(callee)))
    return op.emitOpError() << "has arguments, seeds or results that do not fit " << callee;
  for (Type type : llvm::concat<const Type>(callee.getInputs(), callee.getResults()))
    if (isa<BaseMemRefType>(type) && holdsFloats(getElementTypeOrSelf(type)))
      return op.emitOpError() << "cannot differentiate a function that takes or gives " << type
                              << ": only values have derivatives, so use a tensor";
  return success();
}

template <typename Op>
static LogicalResult verifyCallee(Op op, SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(op, op.getCalleeAttr());
  if (!callee)
    return op.emitOpError() << "expected " << op.getCalleeAttr() << " to name a function";
  if (callee.getFunctionType() != op.getCalleeType())
    return op.emitOpError() << "has the type " << op.getCalleeType() << ", but "
                            << op.getCalleeAttr() << " has the type " << callee.getFunctionType();
  return success();
}

ParseResult VjpOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseDerivative<VjpOp>(parser, result);
}
void VjpOp::print(OpAsmPrinter &p) { printDerivative(p, *this); }
LogicalResult VjpOp::verify() { return verifyDerivative(*this); }
LogicalResult VjpOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  return verifyCallee(*this, symbolTable);
}

ParseResult JvpOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseDerivative<JvpOp>(parser, result);
}
void JvpOp::print(OpAsmPrinter &p) { printDerivative(p, *this); }
LogicalResult JvpOp::verify() { return verifyDerivative(*this); }
LogicalResult JvpOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  return verifyCallee(*this, symbolTable);
}
