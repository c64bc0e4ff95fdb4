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
  /// The lanes of `vector` from `first` that `order` lists.
  mlir::Value permute(mlir::Value vector, unsigned first, mlir::Value order) const;

  Emitter &e;
  const unsigned width;
  const bool hasAvx2;
  /// For each way to keep some of eight lanes, their numbers in four bits each. It is null where
  /// the processor packs with one instruction.
  mlir::Value orders;
  /// The lanes that one entry of `orders` moves.
  unsigned group = 8;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_CPU_PACKER_H
