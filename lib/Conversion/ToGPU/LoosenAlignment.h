// Lets a GPU's kernels read arrays that are aligned only as their elements are.
//
//   vector.load %xs[%i] {alignment = 16}    =>    vector.load %xs[%i] {alignment = 4}
//
// LLVM then splits the load. The schedule stays as it is, so a float sum keeps its bits. Wide
// stores need no change, since they only ever go to buffers that the program allocates.
#ifndef SAREK_CONVERSION_TOGPU_LOOSENALIGNMENT_H
#define SAREK_CONVERSION_TOGPU_LOOSENALIGNMENT_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void loosenAlignment(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_TOGPU_LOOSENALIGNMENT_H
