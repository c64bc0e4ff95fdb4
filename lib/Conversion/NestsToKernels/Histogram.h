// A top-level `sarek.emit` with an operator, in the pieces that its schedules put together.
//
// The operator falls into *parts*: sets of arrays whose new values depend only on each other. Each
// part is updated on its own, so a sum beside a count takes two atomic additions. In a copy of the
// bins, the arrays of a part share one *word* of 32 or 64 bits. The word of a minimum or a maximum
// of `f32` is an integer in the same order, for which there are atomic updates.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_HISTOGRAM_H
#define SAREK_CONVERSION_NESTSTOKERNELS_HISTOGRAM_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Launcher.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sarek {

class Histogram {
public:
  /// Emits host code through `e`.
  Histogram(Emitter &e, EmitOp emit);

  /// The number of the bin at `at`, in row-major order, or -1 if there is none.
  Scalar binAt(Emitter &e, mlir::ValueRange at) const;

  /// Whether `target` can update the bins themselves atomically.
  bool allowsAtomics(const Target &target) const;
  void updateAtomically(Emitter &e, mlir::Value bin, mlir::ValueRange values) const;
  /// For a thread that has the bin to itself.
  void update(Emitter &e, mlir::ValueRange buffers, Term bin, mlir::ValueRange values) const;

  /// Whether each part fits a word, which may have 64 bits only if `allowsWide`.
  bool fitsWords(bool allowsWide) const;
  llvm::SmallVector<mlir::Type> wordTypes() const;
  Values pack(Emitter &e, mlir::ValueRange values) const;
  Values unpack(Emitter &e, mlir::ValueRange words) const;
  void updateWords(Emitter &e, mlir::ValueRange buffers, mlir::Value at,
                   mlir::ValueRange values) const;

  /// Launches a kernel that combines each bin with `valuesOf(copy, bin)` for each of `copies`.
  void mergeCopies(Launcher &launcher, Scalar copies,
                   llvm::function_ref<Values(Scalar, Scalar)> valuesOf) const;

  EmitOp emit;
  Operator combine;
  Values sizes;
  Scalar count;
  /// The `into` buffers, each as one row.
  Values bins;

private:
  struct Part {
    llvm::SmallVector<unsigned> arrays;
    unsigned bits = 0;
    /// Null if the part has more than 64 bits.
    mlir::Type word;
    /// For a minimum or a maximum of `f32`: the update of its ordered word, and the word of a NaN.
    std::optional<mlir::arith::AtomicRMWKind> ordered;
    int32_t orderedNan = 0;
  };

  void findParts();
  mlir::Value pack(Emitter &e, const Part &part, mlir::ValueRange values) const;
  mlir::Value packOrdered(Emitter &e, const Part &part, mlir::ValueRange values) const;
  void unpack(Emitter &e, const Part &part, mlir::Value word, Values &values) const;
  void updateWord(Emitter &e, const Part &part, mlir::Value buffer, mlir::Value at,
                  mlir::ValueRange values) const;

  llvm::SmallVector<Part> parts;
  /// The bins of each part whose elements are already words.
  Values binsAsWords;
};

/// A top-level loop with no prefix or total, all of whose emits have operators.
class HistLoop {
public:
  static bool matches(FusedOp loop);

  /// The results of the emits must have been dropped.
  HistLoop(Emitter &e, FusedOp loop, mlir::ValueRange destinations);

  /// Takes the number of a histogram, a point, its bin or -1, and its values.
  using Update = llvm::function_ref<void(unsigned, Scalar, Scalar, Values)>;
  /// Calls `use` with a one-dimensional loop that has `update` in place of each emit.
  void rewrite(Emitter &e, Update update, llvm::function_ref<void(const FlatLoop &)> use) const;

  FusedOp loop;
  Values destinations;
  Cost cost;
  llvm::SmallVector<Histogram, 1> histograms;
  /// `bins` is the count of the largest histogram.
  Scalar points, bins;
};

void scheduleCpuHist(Launcher &launcher, const HistLoop &loop);

/// Emits a branch that runs `loop` with copies in shared memory if its bins are few, and gives the
/// block that runs if they are not. Gives null, and emits nothing, if the bins do not fit words.
mlir::Block *tryGpuCopies(Launcher &launcher, const HistLoop &loop);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_HISTOGRAM_H
