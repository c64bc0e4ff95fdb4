// Single steps of the pipeline by name, so that `sarek-opt --sarek-step=NAME` can test each alone.
#ifndef SAREK_COMPILER_STEPS_H
#define SAREK_COMPILER_STEPS_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

struct Step {
  llvm::StringRef name;
  std::function<mlir::LogicalResult(mlir::ModuleOp, const Target &)> run;
};

llvm::ArrayRef<Step> allSteps();

} // namespace sarek

#endif // SAREK_COMPILER_STEPS_H
