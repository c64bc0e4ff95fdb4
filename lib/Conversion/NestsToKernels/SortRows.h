// Sorts each row of some buffers with two sorts of them all: by key, and then by row.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SORTROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SORTROWS_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// The number of a row has 16 bits, which halves the passes of the second sort.
constexpr int64_t mostRowsSorted = 1 << 16;

/// Orders the first `rows` rows of `from` as `sort` would each, and writes those of its results
/// that are used to `to`. The buffers are dense. Gives the loops that it leaves in host code.
llvm::SmallVector<FusedOp> sortRows(Emitter &e, SortOp sort, mlir::ValueRange from,
                                    mlir::ValueRange to, Scalar rows, Scalar length);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SORTROWS_H
