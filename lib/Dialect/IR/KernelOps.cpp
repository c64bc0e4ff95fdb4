#include "Sarek/IR/KernelOps.h"

#include "Dialect/IR/PrintFormat.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace sarek;

using UnresolvedOperands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     TypeRange argumentTypes) {
  state.addAttribute(getSymNameAttrName(state.name), builder.getStringAttr(name));
  state.addAttribute(getFunctionTypeAttrName(state.name),
                     TypeAttr::get(builder.getFunctionType(argumentTypes, {})));
  state.addRegion()->emplaceBlock().addArguments(
      argumentTypes, SmallVector<Location>(argumentTypes.size(), state.location));
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &state) {
  auto buildType = [](Builder &builder, ArrayRef<Type> arguments, ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag,
                      std::string &) { return builder.getFunctionType(arguments, results); };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false, getFunctionTypeAttrName(state.name), buildType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

void KernelOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(printer, *this, /*isVariadic=*/false,
                                           getFunctionTypeAttrName(), getArgAttrsAttrName(),
                                           getResAttrsAttrName());
}

LogicalResult KernelOp::verify() {
  if (!getResultTypes().empty())
    return emitOpError("expected no results: a kernel writes to its memrefs");
  for (auto [number, type] : llvm::enumerate(getArgumentTypes())) {
    auto buffer = dyn_cast<MemRefType>(type);
    if (!isElement(buffer ? buffer.getElementType() : type) || (buffer && buffer.getMemorySpace()))
      return emitOpError()
             << "expected argument " << number
             << " to be a scalar, an aggregate or a memref of them with no address space, but got "
             << type;
  }
  Block &body = getBody().front();
  if (body.empty() || !isa<ReturnOp>(body.back()))
    return emitOpError("expected the body to end with 'sarek.return'");
  return success();
}

static constexpr int64_t defaultBlockThreads = 256;

static ParseResult parseLaunchShape(OpAsmParser &parser, UnresolvedOperands &sizes,
                                    DenseI64ArrayAttr &block) {
  StringRef kind;
  if (parser.parseOptionalKeyword(&kind, {"range", "grid"}))
    return parser.emitError(parser.getCurrentLocation(), "expected 'range' or 'grid'");
  if (parser.parseOperandList(sizes, OpAsmParser::Delimiter::Paren))
    return failure();
  if (kind == "range")
    return success();

  SmallVector<int64_t> threads;
  if (parser.parseOptionalKeyword("block"))
    threads = {defaultBlockThreads};
  else if (parser.parseCommaSeparatedList(OpAsmParser::Delimiter::Paren, [&] {
             return parser.parseInteger(threads.emplace_back());
           }))
    return failure();
  block = parser.getBuilder().getDenseI64ArrayAttr(threads);
  return success();
}

static void printLaunchShape(OpAsmPrinter &printer, Operation *, OperandRange sizes,
                             DenseI64ArrayAttr block) {
  printer << (block ? "grid(" : "range(") << sizes << ')';
  if (block)
    printer << " block(" << block.asArrayRef() << ')';
}

static ParseResult parseLaunchArguments(OpAsmParser &parser, UnresolvedOperands &arguments,
                                        SmallVectorImpl<Type> &types) {
  if (parser.parseOptionalKeyword("args"))
    return success();
  return failure(parser.parseLParen() || parser.parseOperandList(arguments) ||
                 parser.parseOptionalColonTypeList(types) || parser.parseRParen());
}

static void printLaunchArguments(OpAsmPrinter &printer, Operation *, OperandRange arguments,
                                 TypeRange types) {
  if (!arguments.empty())
    printer << " args(" << arguments << " : " << types << ')';
}

std::array<int64_t, 3> LaunchOp::getBlockShape() {
  std::array<int64_t, 3> shape = {1, 1, 1};
  llvm::copy(getBlockAttr().asArrayRef(), shape.begin());
  return shape;
}

LogicalResult LaunchOp::verify() {
  if (getSizes().empty() || getSizes().size() > 3)
    return emitOpError() << "expected one to three sizes, but got " << getSizes().size();
  if (isRange())
    return success();
  ArrayRef<int64_t> block = getBlockAttr();
  if (block.empty() || block.size() > 3 || *llvm::min_element(block) < 1)
    return emitOpError("expected a block of one to three positive sizes");
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError() << "expected " << getKernelAttr() << " to be a 'sarek.kernel'";
  if (TypeRange(getArguments()) != kernel.getArgumentTypes())
    return emitOpError() << "expected arguments of types (" << kernel.getArgumentTypes()
                         << "), but got (" << getArguments().getTypes() << ")";
  return success();
}

LogicalResult SharedOp::verify() {
  MemRefType type = getType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type))
    return emitOpError() << "expected a memref of constant size in "
                         << "#gpu.address_space<workgroup>, but got " << type;
  return success();
}

template <typename AtomicOp>
static LogicalResult verifyIndices(AtomicOp op) {
  size_t rank = op.getMemref().getType().getRank();
  if (op.getIndices().size() != rank)
    return op.emitOpError() << "expected " << rank << " indices, but got "
                            << op.getIndices().size();
  return success();
}

LogicalResult AtomicCasOp::verify() { return verifyIndices(*this); }
LogicalResult AtomicLoadOp::verify() { return verifyIndices(*this); }
LogicalResult AtomicStoreOp::verify() { return verifyIndices(*this); }

LogicalResult PrintfOp::verify() {
  llvm::Expected<std::string> format = widenFormat(getFormat(), getValues().getTypes());
  if (!format)
    return emitOpError() << llvm::toString(format.takeError());
  return success();
}

#define GET_OP_CLASSES
#include "Sarek/IR/KernelOps.cpp.inc"

void SarekDialect::addKernelOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/KernelOps.cpp.inc"
      >();
}
