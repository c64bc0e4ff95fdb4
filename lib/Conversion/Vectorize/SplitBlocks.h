// Splits a block of threads at its barriers, so that it needs no fibers. Each phase between two
// barriers becomes a loop over the threads, a vector of them at a time.
//
//   sarek.lanes 256 (%thread: index) {
//     %x = memref.load %xs[%thread]
//     scf.for ... { sarek.barrier; ... %x ... }
//   } {sarek.block = array<i64: 256, 1, 1>}
//
// becomes
//
//   scf.for %first ... { sarek.lanes 16 { %x = ...; memref.store %x, %home[%first + %lane] } }
//   scf.for ... {
//     scf.for %first ... { sarek.lanes 16 { %x = memref.load %home[%first + %lane] ... } }
//   }
//
// Loops and branches that hold a barrier run once for the block. Of the values that a later phase
// needs, uniform ones stay scalar and those that follow cheaply from thread ids are computed again;
// only the rest get an array.
#ifndef SAREK_CONVERSION_VECTORIZE_SPLITBLOCKS_H
#define SAREK_CONVERSION_VECTORIZE_SPLITBLOCKS_H

#include "Conversion/Target.h"
#include "Dialect/Analysis/Uniformity.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// On a `sarek.lanes` that is a whole block: its threads along x, y and z. Such a region may hold
/// thread ids, barriers and subgroup ops.
inline constexpr llvm::StringLiteral blockShapeName = "sarek.block";

mlir::LogicalResult splitBlocks(mlir::ModuleOp module, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_SPLITBLOCKS_H
