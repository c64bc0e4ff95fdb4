// Reverse mode, after Schenck, Rønning, Henriksen and Oancea, "AD for an Array Language with Nested
// Parallelism" (SC 2022). The ops of a block are swept from last to first. The sweep of a map or a
// branch is another map or branch, which first repeats the body, so nothing is stored for it. Only
// sequential loops store what they carry.
//
//   %y = sarek.fused [%n] (%i) {          %y = ...
//     sarek.yield sin(%x[%i])       =>    %dx = sarek.fused [%n] (%i) {
//   }                                       sarek.yield %dy[%i] * cos(%x[%i])
//                                         }
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_REVERSE_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_REVERSE_H

#include "Dialect/Transforms/Derivatives/Activity.h"
#include "Dialect/Transforms/Derivatives/Contribution.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

namespace sarek {

/// The adjoints of the arguments of `body`, given those of what it yields. Null stands for zero.
/// No array that a loop stores is chosen to be larger than `mostTapeBytes`.
Values pullBack(mlir::Block &body, const Activity &activity, mlir::ValueRange seeds,
                int64_t mostTapeBytes);

/// The sweep. Reverse.cpp has scalars, reads and branches, ReverseNests.cpp the parallel loops, and
/// ReverseLoops.cpp and FewInputs.cpp the sequential ones.
class Reverse {
public:
  Reverse(mlir::Operation *root, int64_t mostTapeBytes) : e(root), mostTapeBytes(mostTapeBytes) {}
  Values run(mlir::Block &body, mlir::ValueRange seeds);

  // Activity is written on the ops, so that their copies have it too.
  static void markActive(mlir::Value value);
  static bool isActive(mlir::Value value);
  static void clearMarks(mlir::Operation *root);

private:
  using Frame = llvm::MapVector<mlir::Value, Adjoint>;
  /// Repeats the part that a collective has in a body, and seeds it.
  using Seeder = std::function<void(const mlir::IRMapping &, const Values &point)>;

  /// These do nothing for a value that is not active.
  void add(mlir::Value primal, mlir::Value adjoint, bool isAccumulator = false);
  void add(mlir::Value primal, Contribution contribution);
  void addTo(Adjoint &total, mlir::Value adjoint, bool isAccumulator);
  Adjoint take(mlir::Value primal);
  /// Null if it is zero.
  mlir::Value takeSum(mlir::Value primal);

  /// Runs `emit` at the end of `block` with no adjoints, and gives those that it leaves.
  Frame within(mlir::Block &block, llvm::function_ref<void()> emit);
  /// Sweeps the ops that `emit` makes.
  void sweep(llvm::function_ref<void()> emit);
  void sweep(llvm::ArrayRef<mlir::Operation *> ops);
  /// Whether there is a map between where `value` is defined and where code is being emitted.
  bool isSharedByMap(mlir::Value value);
  /// Adds what a body left for a value from outside it.
  void lift(Lifter &lifter, mlir::Block &body, mlir::Value primal, Adjoint adjoint);

  void fulfil(const Lifter::Export &exported, mlir::Value result);

  void pull(mlir::Operation *op);
  void pullScalar(mlir::Operation *op);
  void pullBranch(mlir::scf::IfOp branch);
  void pullFor(mlir::scf::ForOp loop);
  void pullByTangents(mlir::Operation *loop);

  void pullNest(FusedOp loop);
  void pullAxis(mlir::ValueRange sizes, Values point,
                llvm::function_ref<void(const Values &)> pullPoint);
  Seeder seedInputs(mlir::Operation *collective, std::function<mlir::Value(unsigned, Values)> seed);
  Seeder pullSum(mlir::Operation *collective, const Values &seeds);
  Seeder pullProduct(TotalOp total, mlir::Value product, mlir::Value seed);
  Seeder pullFold(mlir::Operation *collective, const Values &seeds, Values prefixes);
  Seeder pullEmit(EmitOp emit, const Values &seeds, const Values &results);
  Values pullLeft(mlir::Operation *collective, const Values &left, const Values &right,
                  const Values &seeds);

  Emitter e;
  Frame *frame = nullptr;
  int64_t mostTapeBytes;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_REVERSE_H
