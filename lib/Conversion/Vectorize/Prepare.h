// Rewrites a `sarek.lanes` region, still as scalar code, so that the vectoriser meets fewer cases:
//
// - A switch becomes a row of `scf.if`s.
// - A buffer that is chosen at run time becomes a number, and each access branches on that number.
// - An alloca moves out of the region and gets room for every lane. Lanes are interleaved, so that
//   the same element of all their arrays is one vector.
//
// Afterwards every buffer is the same for all lanes.
#ifndef SAREK_CONVERSION_VECTORIZE_PREPARE_H
#define SAREK_CONVERSION_VECTORIZE_PREPARE_H

#include "Sarek/IR/NestOps.h"

namespace sarek {

void prepareLanes(LanesOp lanes);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_PREPARE_H
