#include "Dialect/IR/Body.h"

#include "Sarek/IR/ArrayOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

ParseResult sarek::parseBody(OpAsmParser &parser, Region &body) {
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(
      parser.parseArgumentList(arguments, OpAsmParser::Delimiter::Paren, /*allowType=*/true) ||
      parser.parseRegion(body, arguments));
}

void sarek::printBody(OpAsmPrinter &printer, Operation *, Region &body) {
  printer << '(';
  llvm::interleaveComma(body.getArguments(), printer,
                        [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(body, /*printEntryBlockArgs=*/false);
}

ParseResult sarek::parseArrowTypes(OpAsmParser &parser, SmallVectorImpl<Type> &types) {
  return parser.parseOptionalArrowTypeList(types);
}

void sarek::printArrowTypes(OpAsmPrinter &printer, Operation *, TypeRange types) {
  printer.printOptionalArrowTypeList(types);
}

ParseResult sarek::parseSameTypes(OpAsmParser &, ArrayRef<Type> written,
                                  SmallVectorImpl<Type> &types) {
  types.assign(written.begin(), written.end());
  return success();
}

bool sarek::areCompatible(Type a, Type b) {
  return a == b || (isArray(a) && isArray(b) && succeeded(verifyCompatibleShape(a, b)) &&
                    getElementTypeOrSelf(a) == getElementTypeOrSelf(b));
}

Type sarek::rowType(Type array, unsigned dimensions) {
  auto tensor = cast<RankedTensorType>(array);
  if (tensor.getRank() == dimensions)
    return tensor.getElementType();
  return tensor.clone(tensor.getShape().drop_front(dimensions));
}

SmallVector<Type> sarek::ofAnyLength(TypeRange arrays) {
  return llvm::map_to_vector(arrays, [](Type type) -> Type {
    auto array = dyn_cast<RankedTensorType>(type);
    if (!array || array.getRank() == 0)
      return type;
    SmallVector<int64_t> shape(array.getShape());
    shape.front() = ShapedType::kDynamic;
    return array.clone(shape);
  });
}

static bool allCompatible(TypeRange a, TypeRange b) {
  return a.size() == b.size() && llvm::all_of_zip(a, b, areCompatible);
}

LogicalResult sarek::verifyBody(Operation *op, TypeRange arguments, TypeRange yielded) {
  Block &body = op->getRegion(0).front();
  if (!allCompatible(body.getArgumentTypes(), arguments))
    return op->emitOpError() << "expected the body to take (" << arguments << "), but it takes ("
                             << body.getArgumentTypes() << ")";
  if (body.empty() || !isa<YieldOp>(body.back()))
    return op->emitOpError() << "expected the body to end with 'sarek.yield'";
  if (!allCompatible(body.back().getOperandTypes(), yielded))
    return body.back().emitError()
           << "'" << op->getName() << "' expected the body to yield (" << yielded
           << "), but it yields (" << body.back().getOperandTypes() << ")";
  return success();
}

LogicalResult sarek::verifyOperator(Operation *op, TypeRange types) {
  SmallVector<Type> leftThenRight(types);
  llvm::append_range(leftThenRight, types);
  return verifyBody(op, leftThenRight, types);
}

namespace {

/// Decides whether one value of an operator is what another becomes when the sides are swapped.
class Mirror {
public:
  explicit Mirror(Block &body) : body(body) {}

  bool operator()(Value a, Value b) {
    auto known = answers.find({a, b});
    if (known != answers.end())
      return known->second;
    bool answer = decide(a, b);
    answers[{a, b}] = answer;
    return answer;
  }

private:
  bool decide(Value a, Value b) {
    if (a.getParentBlock() != &body || b.getParentBlock() != &body)
      return a == b;
    unsigned count = body.getNumArguments();
    if (auto argument = dyn_cast<BlockArgument>(a))
      return b == body.getArgument((argument.getArgNumber() + count / 2) % count);

    Operation *x = a.getDefiningOp(), *y = b.getDefiningOp();
    if (!y || x->getName() != y->getName() || x->getNumRegions() != 0 || x->getNumResults() != 1 ||
        !isMemoryEffectFree(x) || a.getType() != b.getType() ||
        x->getAttrDictionary() != y->getAttrDictionary() ||
        x->getNumOperands() != y->getNumOperands())
      return false;
    auto mirrored = [&](auto operands) {
      return llvm::all_of_zip(x->getOperands(), operands, std::ref(*this));
    };
    return mirrored(y->getOperands()) ||
           (x->hasTrait<OpTrait::IsCommutative>() && mirrored(llvm::reverse(y->getOperands())));
  }

  Block &body;
  DenseMap<std::pair<Value, Value>, bool> answers;
};

} // namespace

bool sarek::isCommutative(Block &body) {
  // The proof recurses, and a body may be any length.
  constexpr size_t longestBody = 256;
  if (body.getOperations().size() > longestBody ||
      !llvm::all_of(body, [](Operation &op) { return isMemoryEffectFree(&op); }))
    return false;
  Mirror mirror(body);
  return llvm::all_of(body.getTerminator()->getOperands(),
                      [&](Value result) { return mirror(result, result); });
}
