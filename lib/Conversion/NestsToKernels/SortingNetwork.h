// A sort that one thread runs: Batcher's bitonic network (1968), in O(n log² n) steps. The places
// that it compares depend only on the length, so neighbouring threads go in step and share vectors.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_SORTINGNETWORK_H
#define SAREK_CONVERSION_NESTSTOKERNELS_SORTINGNETWORK_H

#include "Sarek/IR/ArrayOps.h"

namespace sarek {

/// Replaces `sort`, whose inputs are buffers of rank 1, with loops.
void sortInSequence(SortOp sort);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_SORTINGNETWORK_H
