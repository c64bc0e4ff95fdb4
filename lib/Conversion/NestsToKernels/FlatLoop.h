// A one-dimensional `sarek.fused` over buffers, in the pieces that a schedule puts together.
//
// Each point has two halves. The first computes its *contribution* to the loop's prefix or total.
// The second, which sees the prefix if there is one, computes the values to write.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_FLATLOOP_H
#define SAREK_CONVERSION_NESTSTOKERNELS_FLATLOOP_H

#include "Conversion/NestsToKernels/Operator.h"
#include "Dialect/Analysis/Cost.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/IR/IRMapping.h"

namespace sarek {

class FlatLoop {
public:
  /// `destinations` has a buffer for each result of `loop`; a total's holds one element.
  FlatLoop(FusedOp loop, mlir::ValueRange destinations);
  /// An inner loop, whose only results are totals.
  explicit FlatLoop(FusedOp loop) : FlatLoop(loop, Values(loop.getNumResults())) {}

  enum class Kind : uint8_t { Map, Reduce, Scan };

  /// What the first half of a point gives.
  struct Begun {
    Values contribution;
    /// Scalars that the second half needs.
    Values carried;
  };

  /// `streamed` has the element of each of `streams`, and perhaps then of `shiftedStreams`. The
  /// body loads any others.
  Begun begin(Emitter &e, mlir::Value index, mlir::ValueRange streamed = {}) const;
  /// Like `begin`, but a point past the end does not run, and contributes the neutral values.
  Begun beginIfInside(Emitter &e, mlir::Value index) const;
  /// Begins several points op by op, so that their loads are in flight together despite checks.
  /// If there are `mappings`, each replaces values from outside the loop for one point.
  llvm::SmallVector<Begun> beginTogether(Emitter &e, mlir::ValueRange indices,
                                         llvm::SmallVector<mlir::IRMapping, 0> mappings = {}) const;
  /// Gives the element of each of `outputs`. Only a scan has prefixes.
  Values finish(Emitter &e, mlir::Value index, mlir::ValueRange carried,
                mlir::ValueRange inclusive = {}, mlir::ValueRange exclusive = {}) const;

  /// The totals that the loop yields, given all components of the operator.
  Values resultsFrom(mlir::ValueRange components) const;
  void storeTotals(Emitter &e, mlir::ValueRange totals) const;

  Kind kind = Kind::Map;
  mlir::Value size;
  Cost cost;
  Operator combine;
  /// Dense buffers that every point reads at its own index.
  Values streams;
  /// Those of narrow elements that it reads a fixed distance further on, with that distance.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> shiftedStreams;
  /// Dense buffers that every point writes at its own index.
  Values outputs;

  mlir::TypeRange carriedTypes() const { return mlir::ValueRange(carried).getTypes(); }

private:
  void findStreams(FusedOp loop);
  void findHalves();

  mlir::Block *body;
  llvm::SmallVector<mlir::Operation *> collectives, streamLoads, firstHalf, secondHalf;
  Values contributions, carried, written;
  /// The component of the operator that each total is, and where it goes.
  llvm::SmallVector<std::pair<unsigned, mlir::Value>> totals;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_FLATLOOP_H
