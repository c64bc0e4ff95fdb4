// Which entry a `sarek.intrinsic` means.
#ifndef SAREK_DIALECT_REGISTRY_OVERLOADS_H
#define SAREK_DIALECT_REGISTRY_OVERLOADS_H

#include "Sarek/IR/IntrinsicOps.h"
#include "Sarek/Registry.h"

namespace sarek {

struct Overload {
  const Registry::Entry *entry;
  /// The entry takes the elements of the op's tensors, which all have this rank; 0 if it takes the
  /// operands as they are.
  int64_t mappedRank;
};

/// Emits an error that lists the candidates unless exactly one entry fits.
mlir::FailureOr<Overload> chooseOverload(IntrinsicOp op);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_OVERLOADS_H
