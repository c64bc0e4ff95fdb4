// Cuts long rows into *parts* that run apart, so that a few rows still fill a GPU. One kernel runs
// each row up to its reduction, and stores the total of one part. The next combines those partial
// totals in order, and runs the rest of the row. The parts depend only on the sizes and the device,
// so floats give the same bits on every run.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H

#include "Conversion/NestsToKernels/Gpu/Team.h"

namespace sarek {

// All of these are for rows that `canSplit`.

/// A block for each part.
void splitAmongBlocks(Launcher &launcher, const Rows &rows);
/// A thread for each part, beside those of the next rows, as suits the columns of a matrix.
void splitAmongThreads(Launcher &launcher, const Rows &rows);

/// The longest of rows whose lengths only the device knows. A first kernel lists their parts.
class LongRows {
public:
  /// Makes the list, in host code.
  LongRows(Launcher &launcher, const Rows &rows);

  /// Lists a row if it is long and there is room, and tells whether it did.
  Scalar tryToList(Scalar number, Scalar length);
  /// Runs a row that is not listed, with the grouping that it would have had.
  void runAtOnce(ThreadBlock &block, Scalar number);
  /// Launches the kernels that run the listed rows.
  void runListed(unsigned threads);

private:
  Launcher &launcher;
  Emitter &e;
  const Rows &rows;
  Scalar capacity;
  /// For each slot, its row plus one, or 0 if it is free; and its part of that row.
  mlir::Value owners, parts;
  mlir::Value slotsTaken;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_SPLITROWS_H
