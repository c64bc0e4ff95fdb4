#include "Conversion/ToLLVM/Functions.h"

#include "Dialect/Builder/Views.h"
#include "Dialect/IR/PrintFormat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sarek;

std::string sarek::symbolFor(StringRef name) {
  std::string symbol = "sarek_";
  for (char letter : name)
    symbol += llvm::isAlnum(letter) || letter == '_' ? std::string(1, letter)
                                                     : "$" + llvm::toHex(StringRef(&letter, 1));
  return symbol;
}

LLVM::LLVMFuncOp
sarek::moveIntoFunction(FunctionOpInterface old, StringRef symbol, Type result,
                        ArrayRef<Type> parameters, const Lowering &lowering,
                        function_ref<Values(LLVMEmitter &, ValueRange)> arguments) {
  LLVMEmitter e(old, lowering.converter);
  auto function = e.make<LLVM::LLVMFuncOp>(
      symbol, LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(e.getContext()),
                                          parameters));
  function.setNoUnwind(true);
  Block *entry = function.addEntryBlock(e), &body = old.front();
  e.setInsertionPointToEnd(entry);
  for (auto [argument, value] :
       llvm::zip_equal(body.getArguments(), arguments(e, entry->getArguments())))
    argument.replaceAllUsesWith(e.castTo(argument.getType(), value));
  entry->getOperations().splice(entry->end(), body.getOperations());
  body.erase();
  function.getBlocks().splice(function.end(), old.getBlocks());
  old.erase();
  return function;
}

void sarek::forEachOp(LLVM::LLVMFuncOp function, const Lowering &lowering,
                      function_ref<void(LLVMEmitter &, Operation *)> lower) {
  auto ops = llvm::to_vector(llvm::make_pointer_range(function.getOps()));
  // Going backwards, splitting a block at a check moves only the ops up to the next check.
  for (Operation *op : llvm::reverse(ops)) {
    LLVMEmitter e(op, lowering.converter);
    lower(e, op);
  }
}

Values sarek::loadSlots(LLVMEmitter &e, Value slots, TypeRange types) {
  Values values;
  for (Type type : types) {
    bool isBit = type.isInteger(1);
    Value value = e.make<LLVM::LoadOp>(isBit ? e.getI8Type() : e.lowered(type),
                                       e.slot(slots, std::ssize(values)));
    values.push_back(isBit ? e(value).ne(0) : value);
  }
  return values;
}

static constexpr unsigned failureFields = 5;

Values sarek::failureOf(LLVMEmitter &e, AssertOp assertion, const Numbering &numbering) {
  Values fields = {e.i64(numbering.siteOf(assertion) + 1)};
  for (Value detail : assertion.getDetails())
    fields.push_back(e(detail).signedTo(e.getI64Type()));
  fields.resize(failureFields, e.make<LLVM::UndefOp>(e.getI64Type()));
  return fields;
}

Block *sarek::addFailureBlock(LLVMEmitter &e) {
  Region &body = e.function().getBody();
  return e.createBlock(&body, body.end(), SmallVector<Type>(failureFields, e.getI64Type()),
                       SmallVector<Location>(failureFields, e.getLoc()));
}

Values sarek::printfArguments(LLVMEmitter &e, PrintfOp print) {
  SmallVector<bool> isUnsigned;
  std::string format =
      llvm::cantFail(widenFormat(print.getFormat(), print.getValues().getTypes(), &isUnsigned));
  Values arguments = {e.bytes(format + '\0')};
  for (auto [value, zeroExtend] : llvm::zip_equal(print.getValues(), isUnsigned)) {
    Type word = e.getI64Type();
    if (isa<FloatType>(value.getType()))
      arguments.push_back(value);
    else
      arguments.push_back(zeroExtend ? e(value).unsignedTo(word) : e(value).signedTo(word));
  }
  return arguments;
}

void sarek::callPrintf(LLVMEmitter &e, PrintfOp print) {
  Values arguments = printfArguments(e, print);
  auto module = print->getParentOfType<ModuleOp>();
  auto printf = module.lookupSymbol<LLVM::LLVMFuncOp>("printf");
  if (!printf) {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToStart(module.getBody());
    printf = e.make<LLVM::LLVMFuncOp>(
        "printf", LLVM::LLVMFunctionType::get(e.getI32Type(), e.pointerType(), /*isVarArg=*/true));
  }
  e.make<LLVM::CallOp>(printf, arguments);
  e.replace(print);
}
