// A module in someone else's tool holds more than a Sarek program. The pipeline sees only Sarek's
// part of it, whose results then take that part's place.
//
//   memref.global @table ...                     memref.global @table ...
//   func.func @sum(...) { sarek.reduce }    ->   llvm.func @sarek_sum(...)
//                                                func.func private @sum(...)
//   func.func @driver() { affine.for {           func.func @driver() { affine.for {
//     call @sum } }                                call @sum } }
#ifndef SAREK_COMPILER_MIXEDMODULE_H
#define SAREK_COMPILER_MIXEDMODULE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Calls `transform` on a module of what is Sarek's in `module`. docs/embedding.md has the rules.
mlir::LogicalResult
transformOwnPart(mlir::ModuleOp module,
                 llvm::function_ref<mlir::LogicalResult(mlir::ModuleOp)> transform);

} // namespace sarek

#endif // SAREK_COMPILER_MIXEDMODULE_H
