// Tells a user what the compiler made of a program, as remarks on its source: which ops became one
// kernel, how that is scheduled, which checks remain in it, and why other ops were not fused.
#ifndef SAREK_COMPILER_EXPLAIN_H
#define SAREK_COMPILER_EXPLAIN_H

#include "Compiler/Pipeline.h"

namespace sarek {

/// Compiles a copy of `source` as far as kernels, to see what happens.
mlir::LogicalResult explain(mlir::ModuleOp source, const Settings &settings);

} // namespace sarek

#endif // SAREK_COMPILER_EXPLAIN_H
