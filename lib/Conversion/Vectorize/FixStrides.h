// Gives a CPU kernel a version for each small stride, if neighbouring lanes reach memory a run-time
// stride apart, as they do with a short row each. Whole vectors and shuffles then replace gathers.
// If there are several strides, one set of versions fixes them all, and another the most used.
// A version is compiled on its first launch, so the others cost little.
//
//   sarek.kernel @sums(%m, %width) { sarek.lanes ... { ... %m[%row * %width + %j] } }
//   sarek.launch @sums args(%m, %width)
//
// becomes
//
//   sarek.kernel @sums_stride3(%m, %width) { sarek.lanes ... { ... %m[%row * 3 + %j] } }
//   ...
//   scf.if %width == 3 { sarek.launch @sums_stride3 args(%m, %width) } else ...
#ifndef SAREK_CONVERSION_VECTORIZE_FIXSTRIDES_H
#define SAREK_CONVERSION_VECTORIZE_FIXSTRIDES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// With lanes further apart than this, moving whole vectors no longer beats a gather.
constexpr int64_t longestFixedStride = 8;

void fixStrides(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_FIXSTRIDES_H
