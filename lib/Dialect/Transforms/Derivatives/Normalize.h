// Rewrites the active ops that have no rule of their own in terms of those that do.
//
//   a total of min or max       the element with the lowest index that equals it
//   a hist of min or max        the same, for each bin
//   a scatter with duplicates   an election, and then writes that are unique
//   a sort                      a sort of indices, and a gather
//   a switch                    branches
//
// and, for reverse mode:
//
//   a hist that is no sum       a sort by bin, and a segmented scan
//   a prefix that is used       a loop that only yields it, and reads of its array
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_NORMALIZE_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_NORMALIZE_H

#include "Dialect/Transforms/Derivatives/Activity.h"

namespace sarek {

void normalize(mlir::Operation *root, const Activity &activity, bool isReverse);

/// Makes each `scf.while` that has to run backwards into one that counts its trips, and an
/// `scf.for`. Gives whether there was one.
bool countTrips(mlir::Operation *root, const Activity &activity);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_NORMALIZE_H
