// Replaces each `sarek.intrinsic` by what its entry stands for on one platform.
//
//   %s = sarek.intrinsic "sin"(%x) : (f32) -> f32
//   %n = sarek.intrinsic "Geometry.norm"(%x, %s) : (f32, f32) -> f32
//
// becomes
//
//   %s = math.sin %x : f32
//   %n = func.call @Geometry.norm(%x, %s) : (f32, f32) -> f32
//
// with private copies of that function, and of what it uses, from its library.
#ifndef SAREK_DIALECT_REGISTRY_RESOLVEINTRINSICS_H
#define SAREK_DIALECT_REGISTRY_RESOLVEINTRINSICS_H

#include "Sarek/Registry.h"

namespace sarek {

/// Runs before anything else, and folds none of the program's own ops.
mlir::LogicalResult resolveIntrinsics(mlir::ModuleOp module, Platform platform);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_RESOLVEINTRINSICS_H
