// Turns each kind of function into an `llvm.func` with the interface that Runtime.h describes.
// Their control flow is already branches; arithmetic is converted afterwards.
#ifndef SAREK_CONVERSION_TOLLVM_FUNCTIONS_H
#define SAREK_CONVERSION_TOLLVM_FUNCTIONS_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/LLVMEmitter.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"

namespace sarek {

struct Lowering {
  const Target &target;
  const Numbering &numbering;
  const FlatTypeConverter &converter;
};

/// Lets an interrupt stop the host's loops that launch nothing. It runs while they are still `scf`.
void pollInHostLoops(mlir::ModuleOp module);

void lowerHostFunction(mlir::FunctionOpInterface function, const Lowering &lowering);
void lowerCpuKernel(KernelOp kernel, const Lowering &lowering);
void lowerCudaKernel(mlir::FunctionOpInterface kernel, const Lowering &lowering);

/// The symbol of a function or a kernel, which is valid in PTX and clashes with no library's.
std::string symbolFor(llvm::StringRef name);

// What follows is shared by those three.

/// Moves the body of `old` into a new function, and erases `old`. `arguments` gives the lowered
/// value of each argument of the body, from the new function's parameters.
mlir::LLVM::LLVMFuncOp
moveIntoFunction(mlir::FunctionOpInterface old, llvm::StringRef symbol, mlir::Type result,
                 llvm::ArrayRef<mlir::Type> parameters, const Lowering &lowering,
                 llvm::function_ref<Values(LLVMEmitter &, mlir::ValueRange)> arguments);

/// Calls `lower` on each op of `function`, with an emitter before it.
void forEachOp(mlir::LLVM::LLVMFuncOp function, const Lowering &lowering,
               llvm::function_ref<void(LLVMEmitter &, mlir::Operation *)> lower);

/// Lowered values of `types`, one from each slot.
Values loadSlots(LLVMEmitter &e, mlir::Value slots, mlir::TypeRange types);

/// The fields of the SarekFailure that `assertion` reports.
Values failureOf(LLVMEmitter &e, AssertOp assertion, const Numbering &numbering);

/// A block at the end of the function that takes the fields of a SarekFailure.
mlir::Block *addFailureBlock(LLVMEmitter &e);

/// The format and the values of `print`, widened for C's `printf`.
Values printfArguments(LLVMEmitter &e, PrintfOp print);
void callPrintf(LLVMEmitter &e, PrintfOp print);

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_FUNCTIONS_H
