// Arrays of which a sequential loop changes a little on each trip. Storing one for each trip would
// take quadratic time, so reverse mode stores only what is read from it.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SMALLUPDATES_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SMALLUPDATES_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// All versions of such arrays in the body of a loop, which takes a counter and then `count`
/// values, and yields those first.
llvm::SetVector<mlir::Value> versionsWithSmallUpdates(mlir::Block &body, unsigned count);

/// Moves reads of those arrays out of branches and maps, whose reverse would need the whole array.
///
///   scf.if %c { ... %a[%i] ... }    =>    %x = %a[%i], or 0 if there is none
///                                         scf.if %c { ... %x ... }
void separateReads(mlir::Block &body, unsigned count);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SMALLUPDATES_H
