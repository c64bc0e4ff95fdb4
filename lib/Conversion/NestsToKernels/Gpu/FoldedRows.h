// A thread's rows in a folded contraction on a GPU. It meets the columns in order: all of them, or
// one part if the rows are too few to fill the device.
//
// A list of totals goes by row, then by column if they are of pairs, then by component.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_FOLDEDROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_FOLDEDROWS_H

#include "Conversion/NestsToKernels/Contraction.h"
#include "Conversion/NestsToKernels/Gpu/Block.h"

namespace sarek {

class FoldedRows {
public:
  static constexpr int64_t threads = 128;

  /// A thread has `count` rows, and takes the columns `width` at a time. `kernel` must call `run`.
  static void launch(Launcher &launcher, const Contraction &contraction, int64_t count,
                     int64_t width, llvm::function_ref<void(const FoldedRows &)> kernel);

  /// Finishes the rows, given their totals over the `width` columns from any first one.
  void run(llvm::function_ref<Values(Scalar)> totalsFrom) const;

  /// It may be past the last row.
  Scalar at(int64_t number) const { return first + block.thread + number * threads; }
  Values neutral() const { return fold().neutral(count); }
  /// Adds to the rows' totals those of `pairs`, whose columns start at `firstColumn`.
  Values add(mlir::ValueRange before, mlir::ValueRange pairs, Scalar firstColumn) const;

  ThreadBlock &block;
  const Contraction &contraction;
  const Parts &parts;
  Values batch;
  /// The block's part of the columns, and its first row.
  Scalar part, first;
  int64_t count, width;

private:
  const Operator &fold() const { return contraction.fold->combine; }
  Scalar exists(int64_t number) const;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_FOLDEDROWS_H
