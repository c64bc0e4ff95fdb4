// Rows whose lengths only the device knows, as in a sparse matrix.
//
// If each is one reduction, a subgroup *packs* as many rows as it has lanes. Its lanes take turns
// along all of them, laid end to end, so that none is idle and their reads coalesce; a segmented
// scan then gives each row's total. The longest rows are listed first, and split among blocks.
//
// Otherwise a block takes as many rows as it has threads. Each thread does its own if it is short,
// and the longer ones go to teams.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_UNEVENROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_UNEVENROWS_H

#include "Conversion/NestsToKernels/Rows.h"

namespace sarek {

void scheduleUnevenRows(Launcher &launcher, const Rows &rows);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_UNEVENROWS_H
