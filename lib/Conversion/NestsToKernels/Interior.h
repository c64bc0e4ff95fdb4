// Away from the edges of a map, its clamps change nothing and its guards all go the same way. One
// test for a box of points lets all of them run as straight code:
//
//   %north = arith.maxsi %above, %c0    =>    %above
//   %isEdge = arith.cmpi eq, %i, %last  =>    false
//
// Which way is the interior's is a guess. A wrong one only makes the test fail.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_INTERIOR_H
#define SAREK_CONVERSION_NESTSTOKERNELS_INTERIOR_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sarek {

class Interior {
public:
  /// Emits the test for the points of `loop` from `first` to `last`, both included.
  Interior(Emitter &e, FusedOp loop, mlir::ValueRange first, mlir::ValueRange last);

  mlir::Value holds() const { return test; }
  /// Simplifies a copy of the body, which may run only if the test holds.
  void assumeIn(const mlir::IRMapping &copy) const;

private:
  void follow(mlir::Operation *op, unsigned moving);
  void decide(mlir::arith::CmpIOp comparison, unsigned moving);
  /// Adds to the test that `value` has this relation to `bound` throughout the box.
  void require(mlir::Value value, mlir::arith::CmpIPredicate predicate, mlir::Value bound);
  bool isUpperBound(mlir::Value bound) const;

  Emitter &e;
  FusedOp loop;
  Scalar test;
  /// The values that are an index plus something fixed, at the first point and at the last.
  mlir::IRMapping atFirst, atLast;
  /// Each clamp with the number of the operand that it gives, and each guard with its outcome.
  llvm::SmallVector<std::pair<mlir::Value, unsigned>> clamps;
  llvm::SmallVector<std::pair<mlir::Value, bool>> guards;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_INTERIOR_H
