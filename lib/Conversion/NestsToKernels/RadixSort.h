// A stable sort of buffers by the first of them, one digit a pass, from the lowest digit.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_RADIXSORT_H
#define SAREK_CONVERSION_NESTSTOKERNELS_RADIXSORT_H

#include "Conversion/NestsToKernels/Launcher.h"
#include "Dialect/Builder/KeyOrder.h"
#include "Sarek/IR/ArrayOps.h"

namespace sarek {

class RadixSort {
public:
  /// Sorts the first `length` elements of `arrays` by the low `bits` of their keys' codes.
  RadixSort(Launcher &launcher, mlir::ValueRange arrays, Scalar length, KeyOrder order, Term bits);

  /// Gives the sorted arrays in new buffers.
  Values run() const;

  struct Pass {
    Scalar number, shift;
    Values from, to;
  };

  /// Emits the host's loop, which leaves out each later pass whose shift is not `isNeeded`.
  Values forEachPass(llvm::function_ref<void(const Pass &)> move,
                     llvm::function_ref<mlir::Value(Scalar)> isNeeded = nullptr) const;
  /// The digit of `key` that starts at bit `shift`, as an `i32`.
  Scalar digit(mlir::Value key, Term shift) const;
  unsigned radix() const { return 1U << digitBits; }

  Launcher &launcher;
  Emitter &e;
  llvm::SmallVector<mlir::Type> elements;
  Values arrays;
  const KeyOrder order;
  const unsigned digitBits;
  const Scalar length, passes;
};

Values sortOnCpu(const RadixSort &sort);
Values sortOnGpu(const RadixSort &sort);

/// Replaces `sort`, whose inputs are buffers of rank 1.
void scheduleSort(Launcher &launcher, SortOp sort);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_RADIXSORT_H
