// Gives derivatives, and the calls that have rules for theirs, bodies for the inliner to fill.
//
//   sarek.vjp @f(%x, %n) seeds(%dy)    =>    sarek.derive reverse %x, %dy (%a) {
//                                              sarek.yield func.call @f(%a, %n)
//                                            }
//
// Aggregates are still whole here, so this is also where their derivatives get zeros for integers,
// and where the cases of variants are compared with those of their seeds.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_EXPAND_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_EXPAND_H

#include "mlir/IR/SymbolTable.h"

namespace sarek {

/// The attributes by which a function names the rules for its derivatives.
inline constexpr llvm::StringLiteral jvpRuleName = "sarek.jvp", vjpRuleName = "sarek.vjp";

/// Replaces a `sarek.vjp`, a `sarek.jvp` or a call whose rules are needed, and gives the calls in
/// its replacement. It gives none, and changes nothing, for any other call.
mlir::FailureOr<llvm::SmallVector<mlir::Operation *>> expandDerivative(mlir::Operation *op,
                                                                       mlir::SymbolTable &symbols);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_EXPAND_H
