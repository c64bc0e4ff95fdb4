// Gives each GPU kernel one constant block shape, and makes every launch a grid of three sizes.
//
//   sarek.launch @k range(%n)   =>   sarek.launch @k grid(ceil(%n / 256), 1, 1) block(256) args(%n)
//                                    with the body of @k under `if global_id < n`
//
// A kernel that is launched in several shapes is cloned. Afterwards kernels use no ids but
// `thread_id` and `block_id`.
#ifndef SAREK_CONVERSION_TOGPU_FIXBLOCKSHAPES_H
#define SAREK_CONVERSION_TOGPU_FIXBLOCKSHAPES_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// A range of several sizes gets a second version, for when it is thin, unless `oneVersion`.
void fixBlockShapes(mlir::ModuleOp module, const Target &target, bool oneVersion);

} // namespace sarek

#endif // SAREK_CONVERSION_TOGPU_FIXBLOCKSHAPES_H
