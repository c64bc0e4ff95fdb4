// Leaves only the sorts that a radix sort can run: on the host, of a few arrays of scalars.
//
//   %k, %r = sarek.sort ins(%keys, %rows)  =>  %k, %order = sarek.sort ins(%keys, iota)
//                                              %r = sarek.fused (%i, %j) { %rows[%order[%i], %j] }
//
// Inside a body, the order comes from a merge sort. Each level is a map in which a point finds its
// element by a binary search, so the whole takes O(n log² n) and needs no schedule of its own.
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void sortsToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H
