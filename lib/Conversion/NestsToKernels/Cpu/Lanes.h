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

/// Gives `body` the indices from `from` to `to`, a few at a time, so that it can read for all
/// before it writes for any. A processor may hold a read back until it knows where earlier writes
/// go.
void forEachInGroups(Emitter &e, Term from, Scalar to,
                     llvm::function_ref<void(llvm::ArrayRef<Scalar>)> body);
/// Adds one to each of the `counters` that `numbers` name, in turn, and gives what they held.
Values takePlaces(Emitter &e, mlir::Value counters, mlir::ValueRange numbers);

/// Whether the rows of a grid leave a vector mostly empty, and its columns would fill it better.
mlir::Value isNarrow(Emitter &e, const Target &target, mlir::Value rows, mlir::Value columns);

/// Whether a loop over these buffers is too large for its outputs to be worth caching, or null if
/// it never is. Writing around the cache saves reading them first.
mlir::Value shouldBypassCache(Emitter &e, Scalar points, mlir::ValueRange inputs,
                              mlir::ValueRange outputs);
/// Emits `launch(false)`, and `launch(true)` for when `loop` should bypass the cache.
void chooseCachePolicy(Emitter &e, const FlatLoop &loop, llvm::function_ref<void(bool)> launch);

/// The points in a task, a multiple of `multiple` up to `most`: few enough to share the loop among
/// many cores, and enough to pay for starting one. It does not depend on the number of threads.
Scalar chunkSize(Emitter &e, const FlatLoop &loop, unsigned multiple, unsigned most);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_LANES_H
