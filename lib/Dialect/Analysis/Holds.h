// Whether an op is, or has inside it at any depth, an op of some kind. Calls are not followed.
#ifndef SAREK_DIALECT_ANALYSIS_HOLDS_H
#define SAREK_DIALECT_ANALYSIS_HOLDS_H

#include "mlir/IR/Operation.h"

namespace sarek {

inline bool holds(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> matches) {
  auto stopAtMatch = [&](mlir::Operation *op) {
    return matches(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return root->walk(stopAtMatch).wasInterrupted();
}

template <typename... Ops>
bool holds(mlir::Operation *root) {
  return holds(root, llvm::IsaPred<Ops...>);
}

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_HOLDS_H
