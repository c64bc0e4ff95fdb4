// Where arrays are updated. An update works in place only if nothing reads the old array after it,
// so whatever moves a read to a later place asks here first.
#ifndef SAREK_DIALECT_ANALYSIS_UPDATES_H
#define SAREK_DIALECT_ANALYSIS_UPDATES_H

#include "mlir/IR/Operation.h"

namespace sarek {

/// Whether an op after `from`, up to and including the one that holds `to`, may update in place an
/// array that `from` reads.
bool readsBeforeUpdate(mlir::Operation *from, mlir::Operation *to);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_UPDATES_H
