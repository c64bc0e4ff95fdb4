// Leaves no doubt about which dimensions a `memref.subview` drops: those whose size is the literal
// 1. When it keeps such a dimension too, upstream guesses from the strides, and may guess wrong or
// crash.
//
//   %v = memref.subview %m[%i, %j] [1, 1] [2, 2]   =>   %u = memref.subview %m[%i, %j] [%c1, 1] ...
//          : ... to memref<1xf32, ...>                  %v = memref.cast %u
//
// Upstream also lets any part of a `memref<?x?xf32>` have that type, which here says that rows lie
// end to end. Such a view gets strides, and a cast that checks them.
#ifndef SAREK_DIALECT_TRANSFORMS_CLARIFYSUBVIEWS_H
#define SAREK_DIALECT_TRANSFORMS_CLARIFYSUBVIEWS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void clarifySubviews(mlir::ModuleOp module);

/// Returns the view, or what has taken its place.
mlir::Value clarifySubview(mlir::memref::SubViewOp view);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_CLARIFYSUBVIEWS_H
