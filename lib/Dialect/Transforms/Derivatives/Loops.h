// Builds and copies the loops and arrays that derivatives are made of.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_LOOPS_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_LOOPS_H

#include "Dialect/Builder/Real.h"
#include "Dialect/Builder/Views.h"
#include "Sarek/IR/ArrayOps.h"
#include "mlir/IR/IRMapping.h"

namespace sarek {

/// Takes the left values and the right ones.
using Combine = llvm::function_ref<Values(Values, Values)>;

/// The traced sizes of an array; a scalar has none.
Values sizesOf(Emitter &e, mlir::Value value);
mlir::Value filled(Emitter &e, mlir::Type type, mlir::ValueRange sizes, int64_t number);
mlir::Value zeroLike(Emitter &e, mlir::Value value);
/// An array of `row`s, with `?` for each outer size.
mlir::RankedTensorType stacked(mlir::Type row, unsigned dimensions = 1);

/// `value()` if the condition holds, and otherwise `number`, without running it.
mlir::Value guarded(Emitter &e, mlir::Value condition, mlir::Type type, int64_t number,
                    llvm::function_ref<mlir::Value()> value);
/// An element, or `number` if `at` is outside the array.
mlir::Value elementOr(Emitter &e, mlir::Value array, mlir::ValueRange at, int64_t number);

/// Replaces `op` by one that has further results, and perhaps further operands, and gives that.
mlir::Operation *extend(mlir::Operation *op, mlir::TypeRange results,
                        mlir::ValueRange operands = {});

/// Has a complete loop yield further values, and gives their results. `loop` is replaced.
Values yieldAlso(FusedOp &loop, mlir::ValueRange values);
/// A loop with no results, whose body only ends.
FusedOp emitEmptyLoop(Emitter &e, mlir::ValueRange sizes);
/// A loop that has a result for whatever `body` yields.
Values emitLoop(Emitter &e, mlir::ValueRange sizes, llvm::function_ref<Values(Values)> body);

void fillOperator(Emitter &e, mlir::Operation *collective, mlir::TypeRange types, Combine combine);
/// The commutative total of `value` over the loop of `index`.
mlir::Value emitTotal(Emitter &e, mlir::Value index, mlir::Value value, int64_t neutral,
                      Combine combine);
mlir::Value emitSum(Emitter &e, mlir::Value index, mlir::Value value);
mlir::Value sumOver(Emitter &e, mlir::Value count, llvm::function_ref<mlir::Value(Scalar)> term);
/// The arrays of the prefixes of `elements(i)`.
Values scanOver(Emitter &e, mlir::Value count, mlir::ValueRange neutral, bool isExclusive,
                llvm::function_ref<Values(Scalar)> elements, Combine combine);
/// Combines `value` into element `at` of `into`, at each `point` of the loop around.
mlir::Value emitInto(Emitter &e, mlir::ValueRange point, mlir::Value into, mlir::ValueRange at,
                     mlir::Value value, int64_t neutral, Combine combine);
/// Writes `value` at a place that no other point does.
mlir::Value emitUnique(Emitter &e, mlir::ValueRange point, mlir::Value into, mlir::ValueRange at,
                       mlir::Value value);
/// Adds floats or integers.
Values addEach(Emitter &e, const Values &left, const Values &right);

/// The op that is the whole operator of a total, a prefix or an emit, or null.
mlir::Operation *soleOperator(mlir::Operation *collective);
/// Whether the operator adds each component on its own.
bool isSum(mlir::Operation *collective);
mlir::OperandRange inputsOf(mlir::Operation *collective);
mlir::OperandRange neutralOf(mlir::Operation *collective);
/// Whether a float is neither zero, subnormal, infinite nor NaN.
Scalar isOrdinary(Real x);

/// Whether a copy of code that has run already keeps its comparisons of lengths, from which fusion
/// learns. It never asserts anything else.
enum class Lengths : uint8_t { Drop, Keep };
void repeat(Emitter &e, mlir::Operation &op, mlir::IRMapping &mapping, Lengths lengths = {});
Values repeat(Emitter &e, mlir::Block &block, mlir::ValueRange arguments, Lengths lengths = {});
Values lookUp(const mlir::IRMapping &mapping, mlir::ValueRange values);

/// A loop over the space of `loop`, whose `body` takes a point and what `values` are there.
Values revisit(Emitter &e, FusedOp loop, mlir::ValueRange values,
               llvm::function_ref<Values(Values, Values)> body);
/// The arrays of what `values` are at each point of `loop`, each from a loop of its own.
Values arraysOf(Emitter &e, FusedOp loop, mlir::ValueRange values);

/// Computes integers ahead of the loops, branches and checks that guard them, where that is safe.
class Lookahead {
public:
  /// What is defined outside `scope` is at hand.
  explicit Lookahead(mlir::Operation *scope) : scope(scope) {}

  /// So are these arguments, from here on.
  void allow(mlir::ValueRange arguments);
  bool canCompute(mlir::Value value);
  /// `mapping` has the values of the arguments, and remembers what has been computed.
  mlir::Value compute(Emitter &e, mlir::Value value, mlir::IRMapping &mapping);
  /// A size that is not negative, or null if it cannot be computed.
  mlir::Value computeSize(Emitter &e, mlir::Value size);
  /// The same, for each size of an array.
  Values computeSizes(Emitter &e, mlir::Value array);

private:
  mlir::Operation *scope;
  llvm::DenseMap<mlir::Value, bool> known;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_LOOPS_H
