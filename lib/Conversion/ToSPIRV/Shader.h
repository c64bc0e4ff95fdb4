// A kernel on its way to SPIR-V, and the stages that take it there. ToSPIRV.cpp runs them in order.
//
// SPIR-V for Vulkan has no pointers that can be cast or chosen between. So once `resolveBuffers`
// has run, each access names its *root* (an argument, a shared array or an alloca) and counts
// elements of its own type, whatever the root's type says.
#ifndef SAREK_CONVERSION_TOSPIRV_SHADER_H
#define SAREK_CONVERSION_TOSPIRV_SHADER_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Dialect/Builder/Emitter.h"
#include "Runtime/Kernel.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace sarek {

using Binding = runtime::SpirvKernel::Binding;

enum class Memory : uint8_t { Buffer, Shared, Private };

Memory memoryOf(mlir::Value root);

/// A load, a store or an atomic op.
struct Access {
  static std::optional<Access> of(mlir::Operation *op);

  mlir::OpOperand &root() const { return op->getOpOperand(op->getNumOperands() - 2); }
  mlir::OpOperand &index() const { return op->getOpOperand(op->getNumOperands() - 1); }
  Memory memory() const { return memoryOf(root().get()); }
  /// The scalar or vector that it moves.
  mlir::Type type() const;
  bool reads() const { return op->getNumResults() != 0; }
  bool writes() const { return op->getNumOperands() > 2; }

  mlir::Operation *op;
};

struct Shader {
  Shader(mlir::gpu::GPUFuncOp kernel, const Target &target) : kernel(kernel), target(target) {}

  mlir::Block &body() { return kernel.front(); }
  /// The accesses that the body has at this moment.
  llvm::SmallVector<Access> accesses();
  /// The bindings that those take: one for each buffer, and each type that it is accessed as.
  size_t countViews();

  /// The buffer that the runtime binds for a purpose of its own.
  mlir::Value runtimeBuffer(Binding::Kind kind);
  /// A parameter of 64 bits that is zero, which the driver's compiler cannot know.
  mlir::Value hiddenZero();
  /// A root of one element.
  mlir::Value addVariable(Memory memory, mlir::Type type, llvm::StringRef name);

  mlir::gpu::GPUFuncOp kernel;
  const Target &target;
  /// Whether each `FMin` and `FMax` will become an `NMin` or an `NMax`, which the dialect lacks.
  bool extremesSkipNaN = false;
  runtime::SpirvKernel code;
  /// One for each of `code.parameters`.
  llvm::SmallVector<std::string> parameterNames;
  llvm::DenseMap<mlir::Value, Binding::Kind> runtimeBuffers;
  /// Null until `hiddenZero` is called.
  mlir::Value zero;
};

void replaceOp(mlir::Operation *op, mlir::ValueRange values = {});
/// Moves `first` and the ops after it, but for the terminator, under a new `scf.if` where `e` is.
void runRestIf(Emitter &e, mlir::Value condition, mlir::Operation *first);

/// Leaves only vector accesses to buffers, of at most 16 bytes in 32- or 64-bit elements.
void narrowVectorAccesses(Shader &shader);
/// Turns a buffer that is chosen at run time into a number, and its accesses into branches.
mlir::LogicalResult resolveBuffers(Shader &shader);
/// Leaves only the atomic ops that the device has.
void expandAtomics(Shader &shader);
/// Turns `sarek.printf` into writes to the runtime's print buffer.
void lowerPrints(Shader &shader);

/// Lets the lanes of a subgroup run a kernel that takes a lock one after another. In lockstep, the
/// lane that got the lock would wait for those that spin on it.
void takeTurnsAtLocks(Shader &shader);
mlir::scf::WhileOp convertToWhile(mlir::scf::ForOp loop);

/// Lowers `sarek.assert` and `sarek.poll`.
void containFailures(Shader &shader, const Numbering &numbering);

/// Rewrites what a driver is known to miscompile. Loops are `scf.while` by then.
void avoidDriverFaults(Shader &shader);

/// Moves the kernel's body into a new `spirv.module`, and completes `shader.code` but for its
/// words.
mlir::FailureOr<mlir::Operation *> translateShader(Shader &shader);

} // namespace sarek

#endif // SAREK_CONVERSION_TOSPIRV_SHADER_H
