// Turns each `scf.index_switch` into a row of `scf.if`, which lanes and shaders can run. The cases
// follow one another rather than nest, since lavapipe miscompiles deep nests.
#ifndef SAREK_CONVERSION_SWITCHES_H
#define SAREK_CONVERSION_SWITCHES_H

#include "mlir/IR/Operation.h"

namespace sarek {

void expandSwitches(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_CONVERSION_SWITCHES_H
