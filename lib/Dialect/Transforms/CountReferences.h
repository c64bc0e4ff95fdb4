// Releases each buffer of host code at its last use.
//
//   %t = sarek.alloc(%n)                     %t = sarek.alloc(%n)
//   sarek.launch @f args(%x, %t)             sarek.launch @f args(%x, %t)
//   sarek.launch @g args(%t, %y)      =>     sarek.launch @g args(%t, %y)
//   return %y                                sarek.release %t
//                                            return %y
//
// Each memref value owns one reference, except the function's arguments, which are borrowed. A
// loop's initial values and a terminator's operands each hand one over.
//
// `sarek.take` takes a reference, as a terminator does. A branch that holds a buffer's last use
// gives the reference up on each of its sides, so that an update there can work in place.
#ifndef SAREK_DIALECT_TRANSFORMS_COUNTREFERENCES_H
#define SAREK_DIALECT_TRANSFORMS_COUNTREFERENCES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void countReferences(mlir::ModuleOp module);

/// Counts the buffers that are made inside `scope`. All others are borrowed.
void countReferencesWithin(mlir::Operation *scope);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_COUNTREFERENCES_H
