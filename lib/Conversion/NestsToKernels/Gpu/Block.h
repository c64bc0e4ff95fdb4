// What the threads of a one-dimensional block do together. All threads must reach each call.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_BLOCK_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_BLOCK_H

#include "Conversion/NestsToKernels/Operator.h"
#include "Conversion/Target.h"

namespace sarek {

class ThreadBlock {
public:
  ThreadBlock(Emitter &e, const Target &target, unsigned threads);

  /// A shared array for each of `elements`.
  Values share(mlir::TypeRange elements, int64_t count);
  /// The elements of shared `arrays` at each of `count` places from `first`, which is a multiple of
  /// it, or of what fills 16 bytes.
  llvm::SmallVector<Values> loadShared(mlir::ValueRange arrays, Scalar first, int64_t count);
  void barrier();

  /// The values of one lane of the subgroup.
  Values broadcast(mlir::ValueRange values, Term fromLane);
  /// The values of the lane before, and `first` in lane 0.
  Values shiftUp(mlir::ValueRange values, mlir::ValueRange first);

  /// Lane 0 gets the combination of the values of the first `lanes` lanes, in lane order.
  Values reduceSubgroup(const Operator &combine, Values mine, unsigned lanes);
  /// Each of the first `lanes` lanes gets the combination of the values up to its own.
  Values scanSubgroup(const Operator &combine, Values mine, unsigned lanes);
  /// The sum of an integer over the lanes up to this one.
  Scalar sumUpToLane(Scalar mine);

  /// Lane `i` of each subgroup gets the values that lane `holder` of subgroup `i` has, or `others`
  /// if there is no such subgroup. The block must have no more subgroups than a subgroup has lanes.
  Values gatherFromSubgroups(mlir::ValueRange values, unsigned holder, mlir::ValueRange others);
  /// Thread 0 gets the combination of the values in lane 0 of each subgroup, in order.
  Values reduceAcrossSubgroups(const Operator &combine, mlir::ValueRange values);
  /// Thread 0 gets the combination of the values of all threads, in order.
  Values reduce(const Operator &combine, const Values &mine);
  /// Thread 0 gets the combination of the first `count` elements of `buffers`, in order.
  Values reduceBuffers(const Operator &combine, mlir::ValueRange buffers, Scalar count);

  Emitter &e;
  const unsigned threads, subgroupSize, subgroups;
  const Scalar id, thread, lane, subgroup;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_BLOCK_H
