// What fusion does about `sarek.reshape`.
#ifndef SAREK_DIALECT_TRANSFORMS_RESHAPES_H
#define SAREK_DIALECT_TRANSFORMS_RESHAPES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Lets a map compute its result in the shape that it is given next, where it can meet its readers.
/// An element-wise map reshapes its inputs instead, which needs no division.
///
///   reshape(sarek.fused [%n, %m] { f(%x[%i, %j]) })   =>   sarek.fused [%k] { f(reshape(%x)[%i]) }
void fuseReshapes(mlir::Operation *root);

/// In a body, a reduction of a flattened array becomes a reduction of those of its rows, unless the
/// array is stored anyway. Gives whether there was one.
///
///   sarek.fused [%n * %m] (%p) {             sarek.fused [%n] (%i) {
///     sarek.total f(%p / %m, %p % %m)  =>      sarek.total sarek.fused [%m] (%j) { ... f(%i, %j) }
///   }                                        }
bool splitFlatTotals(mlir::Operation *root);

/// Once fusion is over, a view takes the place of a loop that only copies the first rows of an
/// array, and of the division by which a body finds its way round a reshape.
///
///   sarek.fused [%k] { %x[%i] }    =>    sarek.reshape %x [%k]
///   %x[%b, %p / %m, %p % %m]       =>    reshape(%x)[%b, %p]
void reshapeStoredArrays(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_RESHAPES_H
