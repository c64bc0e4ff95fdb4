// What a CPU task does with whole vectors.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CPU_LANES_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CPU_LANES_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/Target.h"

namespace sarek {

class Lanes {
public:
  /// As many lanes as suit `loop`.
  static unsigned widthFor(const FlatLoop &loop, const Target &target);

  Lanes(Emitter &e, unsigned width) : e(e), width(width) {}

  /// Runs `body(lane, elements of inputs)` in the lanes below `active`, or in all if that is null.
  Values run(mlir::Value active, mlir::ValueRange inputs,
             llvm::function_ref<Values(Scalar, Values)> body);
  Values combine(const Operator &scalar, mlir::ValueRange left, mlir::ValueRange right);
  /// Each lane gets the combination of the lanes up to its own.
  Values scan(const Operator &scalar, Values vectors);
  /// Combines each pair of neighbours in `left` followed by `right`.
  Values halve(const Operator &scalar, mlir::ValueRange left, mlir::ValueRange right);
  /// One vector with the same total as two: lane by lane if the operator commutes, else by halving.
  Values merge(const Operator &scalar, mlir::ValueRange left, mlir::ValueRange right);

  /// Folds `body(offset, active, state)` over the vectors that cover offsets `from` to `to`.
  /// `active` is null for all but a partial last one.
  Values forEachVector(Term from, Scalar to, mlir::ValueRange initial,
                       llvm::function_ref<Values(Scalar, mlir::Value, Values)> body);

  Values splat(mlir::ValueRange scalars);
  /// `vectors` in the lanes below `active`, and `scalars` in the rest.
  Values pad(mlir::ValueRange vectors, mlir::Value active, mlir::ValueRange scalars);
  /// Lane `i` of each result is lane `source(i)` of `low` followed by `high`.
  Values shuffle(mlir::ValueRange low, mlir::ValueRange high,
                 llvm::function_ref<unsigned(unsigned)> source);

  /// An array on the stack for each of `elements`.
  Values scratch(mlir::TypeRange elements, int64_t count);
  Values load(mlir::ValueRange buffers, Term first);
  void store(mlir::ValueRange vectors, mlir::ValueRange buffers, Term first);
  /// Stores a square of elements, with `element(vector, lane)` at `first + lane * pitch + vector`.
  /// Lanes from `active` on store unspecified values.
  void storeTransposed(mlir::ValueRange buffers, Scalar first, int64_t pitch, mlir::Value active,
                       llvm::function_ref<Values(unsigned, Scalar)> element);

  /// Computes `element(lane, elements of inputs)` and writes it to `outputs` from `first`, which is
  /// a multiple of the width. With `bypassCache`, whole vectors go straight to memory.
  void write(mlir::ValueRange outputs, Scalar first, mlir::Value active, mlir::ValueRange inputs,
             bool bypassCache, llvm::function_ref<Values(Scalar, Values)> element);

  Emitter &e;
  const unsigned width;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_LANES_H
