// Gives a kernel that nothing launches a function that does, so that it is compiled like any other.
//
//   sarek.kernel @k(%x: memref<?xf32>)    =>    func.func @k.launch(%x: memref<?xf32>, %range_x) {
//     sarek.global_id x                           sarek.launch @k range(%range_x) args(%x)
#ifndef SAREK_COMPILER_EXPORT_ENTRIES_H
#define SAREK_COMPILER_EXPORT_ENTRIES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace sarek {

/// Adds those functions, and hides the ones that are not to be exported. Returns the entry to
/// compile, which is `entry` unless that names a kernel.
std::string chooseEntries(mlir::ModuleOp module, llvm::StringRef entry);

/// Gives each added launch the kind and the rank that its kernel needs. Which ids a kernel uses is
/// known only once intrinsics are resolved.
void shapeLaunches(mlir::ModuleOp module);

/// The function's name or, for an added one, its kernel's.
llvm::StringRef exportedName(mlir::func::FuncOp function);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_ENTRIES_H
