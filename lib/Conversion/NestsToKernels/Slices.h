// Takes the body of a loop apart, so that a schedule can run each piece at points of its own
// choice.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SLICES_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SLICES_H

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Builder/Emitter.h"
#include "mlir/IR/IRMapping.h"

namespace sarek {

/// Which of some loop indices each value varies with. Bit `n` stands for index `n`.
class Variation {
public:
  static constexpr size_t mostIndices = 32;

  Variation(mlir::Operation *loop, mlir::ValueRange indices);

  unsigned of(mlir::Value value) const { return bits.lookup(value); }
  unsigned of(mlir::Operation *op) const;

  /// Whether a load in `op` finds neighbouring elements along the index `near`, and distant ones
  /// along `far`.
  bool readsAlong(mlir::Operation *op, unsigned near, unsigned far) const;

private:
  unsigned unscaledIn(mlir::Value position, unsigned steps = 8) const;

  llvm::DenseMap<mlir::Value, unsigned> bits;
};

/// Some ops, in program order, and the values that they are run for.
struct Slice {
  Slice() = default;
  /// Those of `candidates` that `results` need, or that an op for which `isKept` holds needs.
  Slice(llvm::ArrayRef<mlir::Operation *> candidates, mlir::ValueRange results,
        llvm::function_ref<bool(mlir::Operation *)> isKept = nullptr);
  /// Also takes each check that comes before one of those ops, and so may be what makes it safe.
  static Slice guarded(llvm::ArrayRef<mlir::Operation *> candidates, mlir::ValueRange results,
                       llvm::function_ref<bool(mlir::Operation *)> isKept);

  /// Clones the ops, except those whose results `mapping` already has, and gives the results.
  Values emit(Emitter &e, mlir::IRMapping &mapping) const;

  mlir::TypeRange types() const { return mlir::ValueRange(results).getTypes(); }
  /// Of all results together.
  unsigned bytes() const;
  Cost cost() const;
  /// Whether it writes nothing.
  bool isRepeatable() const;

  llvm::SmallVector<mlir::Operation *> ops;
  Values results;
};

/// The ops of the block of `end` that come before it.
llvm::SmallVector<mlir::Operation *> opsBefore(mlir::Operation *end);
Cost costOf(mlir::Operation *op);
inline bool mayFail(mlir::Operation *op) { return costOf(op).mayFail; }

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SLICES_H
