#include "Conversion/ToLLVM/LLVMEmitter.h"

#include "Dialect/Builder/Views.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace sarek;

FlatTypeConverter::FlatTypeConverter(MLIRContext *context) : LLVMTypeConverter(context) {
  addConversion([](MemRefType buffer) -> Type {
    bool isShared = gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(buffer);
    return LLVM::LLVMPointerType::get(
        buffer.getContext(), isShared ? static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared) : 0);
  });
  // Upstream's way back from a pointer builds a descriptor, which these memrefs do not have.
  addSourceMaterialization(
      [](OpBuilder &builder, MemRefType buffer, ValueRange pointer, Location location) -> Value {
        return UnrealizedConversionCastOp::create(builder, location, buffer, pointer).getResult(0);
      });
}

void FlatTypeConverter::holdBrainFloatsAsBits() {
  Type bits = IntegerType::get(&getContext(), 16);
  addConversion([bits](BFloat16Type) { return bits; });
  addConversion([bits](VectorType lanes) -> std::optional<Type> {
    return lanes.getElementType().isBF16() ? std::optional<Type>(lanes.clone(bits)) : std::nullopt;
  });
}

Value LLVMEmitter::castTo(Type type, Value value) {
  return value.getType() == type ? value
                                 : make<UnrealizedConversionCastOp>(type, value).getResult(0);
}

Value LLVMEmitter::lowered(Value value) { return castTo(lowered(value.getType()), value); }

void LLVMEmitter::replace(Operation *op, ValueRange results) {
  for (auto [old, replacement] : llvm::zip_equal(op->getResults(), results))
    old.replaceAllUsesWith(castTo(old.getType(), replacement));
  op->erase();
}

Value LLVMEmitter::i32(int64_t value) { return make<LLVM::ConstantOp>(getI32Type(), value); }
Value LLVMEmitter::i64(int64_t value) { return make<LLVM::ConstantOp>(getI64Type(), value); }

Value LLVMEmitter::advance(Value pointer, Type element, Value index) {
  Type result = pointer.getType();
  if (auto lanes = dyn_cast<VectorType>(index.getType()))
    result = lanes.clone(result);
  return make<LLVM::GEPOp>(result, lowered(element), pointer, lowered(index));
}

Value LLVMEmitter::slot(Value slots, int64_t number) {
  return advance(slots, getI64Type(), i64(number));
}

LLVM::LLVMFuncOp LLVMEmitter::function() {
  return cast<LLVM::LLVMFuncOp>(getInsertionBlock()->getParentOp());
}

Block *LLVMEmitter::moduleBody() { return function()->getBlock(); }

Value LLVMEmitter::stack(Type element, int64_t count, unsigned alignment) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(&function().front());
  return make<LLVM::AllocaOp>(pointerType(), lowered(element), i64(count), alignment);
}

Value LLVMEmitter::global(Type type, Attribute contents, unsigned addressSpace) {
  LLVM::GlobalOp variable;
  {
    InsertionGuard guard(*this);
    auto earlier = moduleBody()->getOps<LLVM::GlobalOp>();
    setInsertionPointToStart(moduleBody());
    std::string name =
        "_sarek_data" + std::to_string(std::distance(earlier.begin(), earlier.end()));
    variable =
        make<LLVM::GlobalOp>(type, /*isConstant=*/contents != nullptr, LLVM::Linkage::Internal,
                             name, contents, /*alignment=*/16, addressSpace);
  }
  return make<LLVM::AddressOfOp>(variable);
}

Value LLVMEmitter::bytes(StringRef contents) {
  return global(LLVM::LLVMArrayType::get(getI8Type(), contents.size()), getStringAttr(contents), 0);
}

LLVM::CallOp LLVMEmitter::call(StringRef name, Type result, ValueRange arguments) {
  auto callee = cast_or_null<LLVM::LLVMFuncOp>(
      SymbolTable::lookupSymbolIn(moduleBody()->getParentOp(), name));
  if (!callee) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(moduleBody());
    callee = make<LLVM::LLVMFuncOp>(
        name, LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                          llvm::to_vector(arguments.getTypes())));
    callee.setNoUnwind(true);
  }
  return make<LLVM::CallOp>(callee, arguments);
}

void LLVMEmitter::continueIf(Value condition, Block *exit, ValueRange exitArguments) {
  constexpr std::pair<uint32_t, uint32_t> almostAlways = {1U << 20, 1};
  Block *before = getInsertionBlock(), *after = before->splitBlock(getInsertionPoint());
  setInsertionPointToEnd(before);
  make<LLVM::CondBrOp>(condition, after, ValueRange(), exit, exitArguments, almostAlways);
  setInsertionPointToStart(after);
}
