// Emits the host's test of the premises under which checks were proven.
#ifndef SAREK_DIALECT_TRANSFORMS_PREMISETEST_H
#define SAREK_DIALECT_TRANSFORMS_PREMISETEST_H

#include "Dialect/Analysis/IndexForms.h"
#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// An `i1` that is true only if all the premises hold. It is also false when a number is so large
/// that testing them might wrap.
mlir::Value testPremises(Emitter &e, const IndexForms &analysis, llvm::ArrayRef<Premise> premises);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_PREMISETEST_H
