// The adjoint of an array, while it is being collected.
//
// A read `x[k]` contributes one number at the place `k`. When the code around the read is left, the
// contribution is *lifted*: a loop gives it one more axis, or sums it if its place stays the same,
// and a branch guards it. So it stays a formula, and is never an array for each element. Where the
// array is defined, the contributions are *summed*: those whose places are affine in their axes are
// turned round into one map over the array, and each other one is a scatter that adds.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_CONTRIBUTION_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_CONTRIBUTION_H

#include "Dialect/Transforms/Derivatives/Loops.h"

namespace sarek {

/// For each point of a space, which may have no axes, a number and the place to add it to. A place
/// outside the array takes nothing. It is a loop in the program until it is erased, but has no
/// results and never runs.
class Contribution {
public:
  /// `formula` gives the number, and then an index for each dimension.
  Contribution(Emitter &e, mlir::ValueRange sizes, llvm::function_ref<Values(Values)> formula);
  /// All of `array`, at its own places.
  static Contribution whole(Emitter &e, mlir::Value array);

  Values sizes() { return loop.getSizes(); }
  Values axes() { return concatenate(loop.getIndices()); }
  mlir::Value number() { return loop.getYielded().front(); }
  Values place() { return loop.getYielded().drop_front(); }
  /// Emits the formula.
  Values at(Emitter &e, mlir::ValueRange point) { return repeat(e, *loop.getBody(), point); }

  bool hasLoops();
  /// Replaces this by a contribution that reads numbers which are computed now.
  void settle(Emitter &e);

  FusedOp loop;
};

/// Zero, if it has neither.
struct Adjoint {
  /// The adjoint of a scalar, or an array of the same type and sizes.
  mlir::Value dense;
  /// Whether `dense` is being updated in place, so that a small addition must take a small time.
  bool isAccumulator = false;
  llvm::SmallVector<Contribution, 2> contributions;
};

/// The type in which adjoints of `type` are added one by one. A running sum of halves would stop
/// growing after some hundreds of terms.
mlir::Type accumulatorFor(mlir::Type type);
/// A float, or an array of them, in another precision.
mlir::Value converted(Emitter &e, mlir::Value value, mlir::Type type);

/// An adjoint of `primal` as one value, or null if it is zero. Erases the contributions. It has the
/// type of `dense`, which may be that of an accumulator.
mlir::Value sum(Emitter &e, mlir::Value primal, const Adjoint &adjoint);

/// Lifts contributions out of one body of a loop or a branch. What they need from inside is
/// recomputed if that is cheap, and otherwise *exported*: the owner of the body has to make it a
/// result, and `fulfil` the export with that.
class Lifter {
public:
  struct Export {
    void fulfil(mlir::Value result) const;
    mlir::Value inside, standIn;
  };

  /// `e` emits after the op that has the body. A loop has `count` trips, numbered by the first
  /// argument of its body, and a branch runs if `condition` holds.
  static Lifter ofMap(Emitter &e, mlir::Block &body, mlir::Value count);
  static Lifter ofSequence(Emitter &e, mlir::Block &body, mlir::Value count);
  static Lifter ofBranch(Emitter &e, mlir::Block &body, mlir::Value condition);

  /// `isInMap` says that there is a map between this body and the array, so that whatever is
  /// exported will be stored for each of its points too. Erases `contribution`.
  Contribution lift(Contribution contribution, bool isInMap);

  /// Stands for the sum of `value` over all runs of the body. Only a sequence sums arrays.
  mlir::Value total(mlir::Value value);

  /// The result for one of `kept` has a row for each trip of a loop. Rows may be padded.
  llvm::SmallVector<Export> sums, kept;

private:
  Lifter(Emitter &e, mlir::Block &body, mlir::Value count, mlir::Value condition, bool isSequence)
      : e(e), body(body), count(count), condition(condition), isSequence(isSequence) {}

  mlir::Value standIn(mlir::Type type);
  mlir::Value keep(mlir::Value value);
  bool isCheap(mlir::Value value, unsigned budget, bool mayKeepScalars);
  void detach(Contribution contribution, bool isInMap);

  Contribution guard(Contribution contribution, bool isInMap);
  Contribution reduce(Contribution contribution, const Values &sizes, Lookahead &ahead,
                      bool isInMap);
  Contribution flatten(Contribution contribution, bool isInMap);

  Emitter &e;
  mlir::Block &body;
  mlir::Value count, condition;
  bool isSequence;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_CONTRIBUTION_H
