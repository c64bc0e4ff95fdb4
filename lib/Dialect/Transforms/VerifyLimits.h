// Refuses a module that is past the limits of docs/limits.md on nesting, rank and size. It recurses
// no deeper than those, and relies on no verifier, so it can run before anything else does.
#ifndef SAREK_DIALECT_TRANSFORMS_VERIFYLIMITS_H
#define SAREK_DIALECT_TRANSFORMS_VERIFYLIMITS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// How deep brackets, regions, types and attributes may nest.
constexpr unsigned nestingLimit = 1024;
/// How many ops a program may grow to. A few lines can ask for more than any machine can compile.
constexpr size_t opLimit = 2'000'000;

mlir::LogicalResult verifyLimits(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_VERIFYLIMITS_H
