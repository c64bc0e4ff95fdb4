// Turns recursion into loops.
//
//   func.func @gcd(%a: i32, %b: i32) -> i32 {
//     %r = scf.if %b_is_zero -> i32 {
//       scf.yield %a : i32
//     } else {
//       %g = func.call @gcd(%b, %a_rem_b) : (i32, i32) -> i32
//       scf.yield %g : i32
//     }
//     return %r : i32
//   }
//
// becomes a call to
//
//   func.func private @gcd.loop(%first: i32, %a0: i32, %b0: i32) -> i32 {
//     %last:3 = scf.while (%which = %first, %a = %a0, %b = %b0) {
//       %next:3 = scf.if %b_is_zero -> (i32, i32, i32) {
//         scf.yield %done, %a, %b : i32, i32, i32
//       } else {
//         scf.yield %gcd, %b, %a_rem_b : i32, i32, i32
//       }
//       %again = arith.cmpi ne, %next#0, %done : i32
//       scf.condition(%again) %next#0, %next#1, %next#2 : i32, i32, i32
//     } do { ... }
//     return %last#1 : i32
//   }
//
// Functions that call each other share one loop, which switches on `%which`.
#ifndef SAREK_DIALECT_TRANSFORMS_TAILCALLS_H
#define SAREK_DIALECT_TRANSFORMS_TAILCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// A tail call is the last op of its function, or of a branch of an `scf.if`, `scf.index_switch` or
/// `sarek.match` that is itself last, and its results are passed on as they are. Any other
/// recursion is an error. Nothing is folded, since the checks are still to be inserted.
mlir::LogicalResult lowerTailCalls(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_TAILCALLS_H
