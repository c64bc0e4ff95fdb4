// A map of several dimensions that has no loops inside, such as a stencil or a transpose. Its last
// index counts *columns*, along which the results are neighbours in memory.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GRIDMAP_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GRIDMAP_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Conversion/NestsToKernels/Slices.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

struct GridMap {
  /// `loop` stores its own results, which go to `outputs`.
  GridMap(FusedOp loop, mlir::ValueRange outputs);

  bool isTransposed() const { return !transposed.results.empty(); }
  Scalar rows(Emitter &e) const { return e(sizes[rowDimension]); }
  Scalar columns(Emitter &e) const { return e(sizes.back()); }

  /// How many tiles there are along each dimension.
  Values tileCounts(Emitter &e, Term height, Term width) const;
  /// The indices of the first point of tile `number`.
  Values cornerOf(Emitter &e, Scalar number, mlir::ValueRange counts, Term height,
                  Term width) const;
  Values moved(Emitter &e, mlir::ValueRange point, Term down, Term across) const;
  /// Binds the body to `point`, and to the values of `transposed` there, if they are `known`.
  mlir::IRMapping at(mlir::ValueRange point, mlir::ValueRange known = {}) const;

  FusedOp loop;
  Values sizes, outputs;
  /// Gives the element of each output.
  Slice body;
  /// The reads whose elements are neighbours from row to row, and far apart from column to column.
  Slice transposed;
  /// The dimension that tiles take their rows from.
  size_t rowDimension;
};

/// Emits the tiled versions, and one thread for each point for sizes that do not suit them.
void scheduleGridMap(Launcher &launcher, FusedOp loop, mlir::ValueRange outputs);

void scheduleCpuGridMap(Launcher &launcher, const GridMap &map,
                        llvm::function_ref<void()> otherwise);
void scheduleGpuGridMap(Launcher &launcher, const GridMap &map,
                        llvm::function_ref<void()> otherwise);

/// A dense `buffer` of `size` elements, seen as one-dimensional.
mlir::Value asOneRow(Emitter &e, mlir::Value buffer, mlir::Value size);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GRIDMAP_H
