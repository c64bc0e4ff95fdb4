// Schedules for a map that has loops inside. Each point is a *row*, and the outermost loops in its
// body run along the row. The host picks a version from the number of rows and their length.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_ROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_ROWS_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Launcher.h"

namespace sarek {

/// `loop` stores its own results. Loops that are left in host code, to be scheduled in turn, are
/// returned.
llvm::SmallVector<FusedOp> scheduleRows(Launcher &launcher, FusedOp loop);

// What follows is for the schedules of each device.

struct Rows {
  /// Emits row `number`, and calls `run` on each loop along it, with the emitter before that loop.
  /// `run` gives the loop's totals. What the row stores outside those loops happens only
  /// `ifLeader`.
  void emit(Emitter &e, Scalar number, mlir::Value ifLeader,
            llvm::function_ref<Values(FusedOp)> run) const;
  void emit(Emitter &e, mlir::ValueRange indices, mlir::Value ifLeader,
            llvm::function_ref<Values(FusedOp)> run) const;
  /// Emits row `number` for one thread.
  void emitInSequence(Emitter &e, Scalar number) const;
  /// The length of row `number`, for rows that are not even.
  Scalar emitLength(Emitter &e, Scalar number) const;

  // These are for rows that `canSplit`.

  /// Emits a row as far as its reduction, and `runPart` in its place.
  void begin(Emitter &e, Scalar number, llvm::function_ref<void(const FlatLoop &)> runPart) const;
  void begin(Emitter &e, mlir::ValueRange indices,
             llvm::function_ref<void(const FlatLoop &)> runPart) const;
  /// Runs a row with `total` in the place of its reduction.
  void finish(Emitter &e, Scalar number, mlir::Value ifLeader,
              llvm::function_ref<Values(const FlatLoop &)> total) const;
  llvm::SmallVector<mlir::Type> totalTypes() const;
  /// Whether the operator and its neutral values are the same for every row.
  bool haveOneOperator() const;

  FusedOp loop;
  mlir::Value count;
  /// The longest loop along a row, if the host knows that.
  mlir::Value length;
  /// Whether neighbouring steps along a row read neighbouring elements that are the row's own.
  bool isContiguous = false;
  /// Whether each has one loop, a reduction that it always runs, so that it can be run in parts.
  bool canSplit = false;
  /// Whether each always runs all of its loops, so that each loop in turn can be run in parts.
  bool canSplitEachLoop = false;
  /// Whether all such reads are windows that move by one element from each row to the next.
  bool slides = false;
};

/// Whether, in its first inner loop, neighbouring rows read neighbouring elements and each step
/// other ones, as down the columns of a matrix.
bool readsColumns(FusedOp loop);

/// Puts `op`, which has no results, under a branch.
void runOnlyIf(mlir::Value condition, mlir::Operation *op);

/// Emits the versions in which rows are shared between lanes, and `oneThreadEach` as another.
void scheduleCpuRows(Launcher &launcher, const Rows &rows,
                     llvm::function_ref<void()> oneThreadEach);
void scheduleGpuRows(Launcher &launcher, const Rows &rows,
                     llvm::function_ref<void()> oneThreadEach);

/// A kernel with one thread for each point of `loop`, which stores its own results.
void scheduleThreads(Launcher &launcher, FusedOp loop);
/// Likewise, but a thread runs all the points along `dimension`, which is short.
void scheduleStrips(Launcher &launcher, FusedOp loop, size_t dimension);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_ROWS_H
