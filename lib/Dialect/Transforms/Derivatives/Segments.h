// A loop inside a map may read an array from outside the map, at another place on each trip. The
// adjoints of those reads can be added up only after the map, so all of them would be stored. The
// trips are cut into segments, whose loop goes around the map, and one segment's are stored at a
// time.
//
//   sarek.fused [%n] (%i) {              %first = sarek.fused [%n] (%i) { sarek.yield %x[%i] }
//     %r = scf.for %t (%h = %x[%i]) {    %last = scf.for %segment (%now = %first) {
//       scf.yield sin(%h * %w[%t])  =>     scf.yield sarek.fused [%n] (%i) {
//     }                                      sarek.yield scf.for %t in %segment (%h = %now[%i]) ...
//     sarek.yield f(%r)                    }
//   }                                    }
//                                        sarek.fused [%n] (%i) { sarek.yield f(%last[%i]) }
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SEGMENTS_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SEGMENTS_H

#include "Dialect/Transforms/Derivatives/Activity.h"

namespace sarek {

/// Gives whether there was such a loop.
bool cutLongLoops(mlir::Operation *root, const Activity &activity);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SEGMENTS_H
