// Counter-based random numbers: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3" (SC 2011).
#ifndef SAREK_DIALECT_REGISTRY_RANDOM_H
#define SAREK_DIALECT_REGISTRY_RANDOM_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// Four `i32` words, from an `i64` key and the two `i64` halves of a counter. The low half of each
/// `i64` is the earlier word.
Values philox(Emitter &e, mlir::Value key, mlir::Value counter, mlir::Value stream);

// These are made from the words of stream 0.

mlir::Value randomBits(Emitter &e, mlir::Value key, mlir::Value counter, mlir::Type integer);
mlir::Value randomUniform(Emitter &e, mlir::Value key, mlir::Value counter, mlir::Type real);
mlir::Value randomNormal(Emitter &e, mlir::Value key, mlir::Value counter, mlir::Type real);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_RANDOM_H
