// A buffer that is only ever handed on, from one update to the next, is never shared. So its
// updates need no test, and loops and branches need not pass it.
//
//   %a = sarek.alloc                                %a = sarek.alloc
//   %r = scf.for ... (%b = %a) {                    scf.for ... {
//     %c = sarek.is_shared %b ? a copy : %b   =>      memref.store %x, %a[%i]
//     memref.store %x, %c[%i]                       }
//     scf.yield %c
//   }
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SOLEOWNERS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SOLEOWNERS_H

#include "mlir/IR/Operation.h"

namespace sarek {

bool isView(mlir::Operation *op);

/// Whether `buffer` and its views are only read, written and measured.
bool isOnlyAccessed(mlir::Value buffer);

/// For the buffers that are made inside `scope`, whose inner loops must run in sequence already.
void keepSoleOwnersInPlace(mlir::Operation *scope);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SOLEOWNERS_H
