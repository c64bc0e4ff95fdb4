// Gives the lanes one counter where each has its own that moves in step with the others.
//
//   scf.while (%i = %start) { use %i; ... yield %i + %step }
//
// becomes, if `%start` differs between lanes and `%step` does not,
//
//   scf.while (%k = 0) { use %start + %k; ... yield %k + %step }
//
// A vector that a loop carries could hold anything, but `%start + %k` is a line if `%start` is.
#ifndef SAREK_CONVERSION_VECTORIZE_COUNTERS_H
#define SAREK_CONVERSION_VECTORIZE_COUNTERS_H

#include "mlir/IR/Operation.h"

namespace sarek {

void shareCounters(mlir::Operation *function);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_COUNTERS_H
