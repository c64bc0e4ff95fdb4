// Emits a kernel and its launch together. The kernel's code uses host values freely, and they
// become its arguments.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_LAUNCHER_H
#define SAREK_CONVERSION_NESTSTOKERNELS_LAUNCHER_H

#include "Conversion/NestsToKernels/Tuning.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/KernelOps.h"

namespace sarek {

class Launcher {
public:
  /// Kernels are added to `symbols`, and named after `name`.
  Launcher(Emitter &e, const Target &target, mlir::SymbolTable &symbols, std::string name)
      : e(e), target(target), symbols(symbols), name(std::move(name)) {}

  /// Emits the kernel's code through `e`.
  using Body = llvm::function_ref<void()>;

  /// Says, in a user's words, what the kernels that are launched next do.
  Launcher &as(llvm::StringRef description) { return schedule = description, *this; }
  /// What `as` said, or nothing for a kernel that a user wrote.
  static llvm::StringRef scheduleOf(KernelOp kernel);

  /// Blocks of `threads` threads on a GPU.
  void grid(mlir::Value blocks, int64_t threads, Body body);
  /// Tasks on the CPU.
  void tasks(mlir::Value count, Body body);
  /// One thread for each point, on any device.
  void range(mlir::ValueRange sizes, Body body);

  /// A new device buffer for each of `elements`.
  Values allocate(mlir::TypeRange elements, Term count);
  mlir::Value allocateZeros(mlir::Type element, Term count);

  Emitter &e;
  const Target &target;
  const GpuTuning gpu{target};

private:
  KernelOp launch(mlir::ValueRange sizes, mlir::DenseI64ArrayAttr block, Body body);

  mlir::SymbolTable &symbols;
  std::string name;
  llvm::StringRef schedule = "a parallel loop";
};

/// On the load of a total, or of an element: the buffer never changes, so a kernel may do the load
/// itself, and the host need not wait for it.
inline constexpr llvm::StringLiteral totalLoadName = "sarek.total";

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_LAUNCHER_H
