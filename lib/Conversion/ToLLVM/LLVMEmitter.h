// Emits `llvm` ops in the middle of code that is not converted yet. Values cross between the two
// through casts, which cancel once everything is converted.
#ifndef SAREK_CONVERSION_TOLLVM_LLVMEMITTER_H
#define SAREK_CONVERSION_TOLLVM_LLVMEMITTER_H

#include "Dialect/Builder/Emitter.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sarek {

/// Upstream's conversion, except that a flat buffer is a bare pointer.
class FlatTypeConverter : public mlir::LLVMTypeConverter {
public:
  explicit FlatTypeConverter(mlir::MLIRContext *context);

  /// For code with no `bf16` arithmetic left. x86 moves them through `f32`, which changes a NaN.
  void holdBrainFloatsAsBits();
};

class LLVMEmitter : public Emitter {
public:
  LLVMEmitter(mlir::Operation *before, const FlatTypeConverter &converter)
      : Emitter(before), converter(converter) {}

  mlir::Type lowered(mlir::Type type) const { return converter.convertType(type); }
  mlir::Value lowered(mlir::Value value);
  /// Erases `op`. Its users see the lowered `results` instead.
  void replace(mlir::Operation *op, mlir::ValueRange results = {});
  mlir::Value castTo(mlir::Type type, mlir::Value value);

  mlir::Type pointerType() { return mlir::LLVM::LLVMPointerType::get(getContext()); }
  mlir::Value i32(int64_t value);
  mlir::Value i64(int64_t value);

  /// The address of element `index` of an array of `element`. The index may be a vector.
  mlir::Value advance(mlir::Value pointer, mlir::Type element, mlir::Value index);
  /// The address of 8-byte slot `number`.
  mlir::Value slot(mlir::Value slots, int64_t number);
  /// Memory for the whole run of the function that is being emitted.
  mlir::Value stack(mlir::Type element, int64_t count, unsigned alignment = 8);
  /// A constant array of bytes in the module.
  mlir::Value bytes(llvm::StringRef contents);
  mlir::Value global(mlir::Type type, mlir::Attribute contents, unsigned addressSpace);

  /// Calls an external function, which it declares. `result` may be null.
  mlir::LLVM::CallOp call(llvm::StringRef name, mlir::Type result, mlir::ValueRange arguments);

  /// Carries on in a new block if `condition` holds, and otherwise, which is rare, leaves for
  /// `exit`.
  void continueIf(mlir::Value condition, mlir::Block *exit, mlir::ValueRange exitArguments = {});

  mlir::LLVM::LLVMFuncOp function();

private:
  mlir::Block *moduleBody();

  const FlatTypeConverter &converter;
};

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_LLVMEMITTER_H
