// The memory that a memref in a kernel may be a view of.
#ifndef SAREK_DIALECT_ANALYSIS_ROOTS_H
#define SAREK_DIALECT_ANALYSIS_ROOTS_H

#include "mlir/IR/Value.h"

namespace sarek {

/// Whether `buffer` is an argument of its function, a shared array or an alloca.
bool isRoot(mlir::Value buffer);

/// The roots that reach `buffer` through views, choices and loops. Poison has none.
llvm::SmallVector<mlir::Value> rootsOf(mlir::Value buffer);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_ROOTS_H
