// Moves the kept lanes of vectors to their front, and stores them whole. What follows the kept
// lanes in memory is left with any value, for the next store to overwrite.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_CPU_PACKER_H
#define SAREK_CONVERSION_NESTSTOKERNELS_CPU_PACKER_H

#include "Conversion/NestsToKernels/Cpu/Lanes.h"

namespace sarek {

class Packer {
public:
  /// Made once in a task, for vectors of `elements`.
  Packer(Lanes &lanes, const Target &target, mlir::TypeRange elements);

  /// Appends the lanes that are set in `mask` to `arrays` at `end`, and gives the new end.
  Scalar append(mlir::Value mask, mlir::ValueRange vectors, mlir::ValueRange arrays,
                Scalar end) const;

private:
  mlir::Value compress(mlir::Value vector, mlir::Value mask) const;
  /// `kept` has a bit for each lane.
  mlir::Value permute(mlir::Value vector, Scalar kept) const;

  Emitter &e;
  const unsigned width;
  const bool hasAvx2;
  /// For each way to keep some of eight lanes, their numbers in a byte each. It is null where
  /// the processor packs with one instruction.
  mlir::Value orders;
  /// The lanes that are moved together.
  unsigned group = 0;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_PACKER_H
