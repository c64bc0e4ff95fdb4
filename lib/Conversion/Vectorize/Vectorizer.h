// Emits the vector form of one prepared `sarek.lanes` region. Values.cpp has arithmetic, Memory.cpp
// accesses, Control.cpp branches and loops, Effects.cpp what looks at single lanes, and
// Shuffles.cpp exchanges between lanes.
//
// Code with effects runs only while at least one lane is active. So a uniform load, division or
// check needs no mask: some lane would have done exactly that.
#ifndef SAREK_CONVERSION_VECTORIZE_VECTORIZER_H
#define SAREK_CONVERSION_VECTORIZE_VECTORIZER_H

#include "Conversion/Vectorize/Lanes.h"
#include "Conversion/Vectorize/Lines.h"
#include "Conversion/Vectorize/Ranges.h"
#include "Dialect/Analysis/Uniformity.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace sarek {

class Vectorizer {
public:
  Vectorizer(Emitter &emitter, LanesOp lanes, const Uniformity &uniformity, const Ranges &ranges)
      : e(emitter), lanes(lanes), width(static_cast<int64_t>(lanes.getWidth())),
        uniformity(uniformity), ranges(ranges), lines(emitter, width) {}

  Values emitRegion();

private:
  /// What stands for a value that differs between lanes.
  struct Varying {
    /// If the value has a line or a verdict, only slow paths may need this. It is then emitted
    /// where it is asked for, under the mask that the value was defined with.
    mlir::Value vector, mask;
    std::optional<Line> line;
    std::optional<Verdict> verdict;
    /// The longest chain of ops that asking for the vector emits.
    unsigned deferred = 0;
  };

  // Values.cpp
  bool isUniform(mlir::Value value) const { return uniformity.isUniform(value); }
  mlir::VectorType vectorType(mlir::Type element) const;
  mlir::Value splat(mlir::Value scalar);
  mlir::Value splat(int64_t number, mlir::Type element);
  Values zeroVectors(mlir::TypeRange elements);
  /// The vector of `stride * lane`.
  mlir::Value steps(mlir::Type element, int64_t stride = 1);
  mlir::Value vectorOf(Line line);
  mlir::Value scalar(mlir::Value uniform) const { return scalars.lookupOrDefault(uniform); }
  mlir::Value vector(mlir::Value value);
  /// Each lane truncated or sign-extended to 32 bits.
  Scalar narrowVector(mlir::Value value);
  mlir::Value inLane(mlir::Value value, mlir::Value lane);
  std::optional<Line> lineOf(mlir::Value value);
  std::optional<Verdict> verdictOf(mlir::Value value);
  /// Each value as a scalar or as a vector, to suit what it flows into.
  Values passTo(mlir::ValueRange targets, mlir::ValueRange values);
  void define(mlir::ValueRange originals, mlir::ValueRange emitted);
  void emitArithmetic(mlir::Operation *op);
  void emitWithSeveralResults(mlir::Operation *op);
  Varying describe(mlir::Operation *op);
  mlir::Value widen(mlir::Operation *op, mlir::Value under);
  bool fitsInt32(mlir::Operation *op) const;

  // Memory.cpp
  struct Gather;
  void emitLoad(mlir::memref::LoadOp load);
  void emitStore(mlir::memref::StoreOp store);
  Values onLine(mlir::Value buffer, mlir::Value index, llvm::function_ref<Values(Line)> along,
                llvm::function_ref<Values()> scattered);
  mlir::Value loadAlong(mlir::Value buffer, Line line);
  void storeAlong(mlir::Value value, mlir::Value buffer, Line line);
  mlir::Value spreadOut(mlir::Value vector, int64_t stride);
  Gather gatherIndices(mlir::Value buffer, mlir::Value index);

  // Control.cpp
  void emit(mlir::Operation *op);
  mlir::OperandRange emit(mlir::Block &block);
  mlir::Value maskOrAll();
  /// The active lanes in which a vector is true.
  mlir::Value activeAnd(mlir::Value condition);
  /// A mask as an integer, with a bit for each lane.
  Scalar toBits(mlir::Value someLanes);
  void emitUniformIf(mlir::scf::IfOp branch);
  void emitDivergentIf(mlir::scf::IfOp branch);
  Values emitSide(mlir::Block &side, mlir::Value taken, mlir::ValueRange results);
  void emitUniformFor(mlir::scf::ForOp loop);
  void emitDivergentFor(mlir::scf::ForOp loop);
  void emitWhile(mlir::scf::WhileOp loop);

  // Effects.cpp
  Scalar firstLane(Scalar bits);
  Scalar firstActiveLane();
  Scalar lastActiveLane();
  mlir::Operation *cloneForLane(mlir::Operation *op, mlir::Value lane);
  void emitLaneByLane(mlir::Operation *op);
  void emitAtomicUpdate(mlir::memref::AtomicRMWOp update);
  void emitAssert(AssertOp check);
  mlir::Value surelyHolds(mlir::Value condition);

  // Shuffles.cpp
  void emitShuffle(ShuffleOp shuffle);
  mlir::Value shuffleInStep(ShuffleMode mode, mlir::Value all, Scalar operand);
  mlir::Value permute(mlir::Value all, Scalar sources);

  Emitter &e;
  LanesOp lanes;
  int64_t width;
  const Uniformity &uniformity;
  const Ranges &ranges;
  LineBuilder lines;

  /// The active lanes; null when all are.
  mlir::Value mask;
  mlir::IRMapping scalars;
  llvm::DenseMap<mlir::Value, Varying> varying;
};

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_VECTORIZER_H
