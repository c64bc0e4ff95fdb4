// Scalar loops that write at places which they have read, as histograms and sorts do.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CPU_SCATTEREDUPDATES_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CPU_SCATTEREDUPDATES_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// Gives `body` the indices from `from` to `to`, a few at a time, so that it can read for all
/// before it writes for any. A processor may hold a read back until it knows where earlier writes
/// go.
void forEachInGroups(Emitter &e, Term from, Scalar to,
                     llvm::function_ref<void(llvm::ArrayRef<Scalar>)> body);
/// Adds one to each of the `counters` that `numbers` name, in turn, and gives what they held.
Values takePlaces(Emitter &e, mlir::Value counters, mlir::ValueRange numbers);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_SCATTEREDUPDATES_H
