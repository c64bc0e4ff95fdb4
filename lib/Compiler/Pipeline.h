// The whole pipeline, from source to the `llvm` dialect. Pipeline.cpp lists it from top to bottom.
#ifndef SAREK_COMPILER_PIPELINE_H
#define SAREK_COMPILER_PIPELINE_H

#include "Compiler/Options.h"
#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// What a program is once the steps of a stage have run.
enum class Stage : uint8_t {
  /// Source with nothing left to look up; the interpreter runs this.
  Resolved,
  /// Level 2: fused loops on tensors, with explicit checks.
  Nests,
  /// Level 3: kernels and launches on memrefs.
  Kernels,
  /// Level 4: scalars and flat buffers. From here on, kernels can be compiled one at a time.
  Flat,
  /// Vector code, on the CPU.
  Vectors,
};

struct Settings {
  Target target;
  /// With no entry, every public function that nothing calls is one.
  CompileOptions options;
  /// Verifies the IR after each step, since MLIR's release builds do not notice misuse.
  bool verifyEachStep = false;
  /// Makes no second version of a kernel for speed, so that it is exported as one file.
  bool oneVersion = false;
};

/// Runs the steps of stages `first` to `last`.
mlir::LogicalResult runStages(mlir::ModuleOp module, Stage first, Stage last,
                              const Settings &settings);

/// Takes a resolved program as far as it must go for the interpreter to run its derivatives.
mlir::LogicalResult takeDerivatives(mlir::ModuleOp module, const Settings &settings);

/// Runs the one step that has this name.
mlir::LogicalResult runStep(mlir::ModuleOp module, llvm::StringRef name, const Settings &settings);

} // namespace sarek

#endif // SAREK_COMPILER_PIPELINE_H
