// Level 1 to level 2 for `filter`, `scatter`, `hist` and `stream`.
//
//   %k = sarek.filter ins(%x) {...}    =>    %all, %count = sarek.fused [%n] (%i) {
//                                              %before = sarek.prefix exclusive (%keep ? 1 : 0) {+}
//                                              sarek.emit unique at(%keep ? %before : -1)
//                                                ins(%x[%i])
//                                              ...
//                                            }
//                                            %k = the first %count elements of %all
//
// A `scatter` or a `hist` is a loop around one `sarek.emit`, and a `stream` an `scf.for` over
// slices.
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/ArrayOps.h"

namespace sarek {

/// Each gives the replacements for the results of an op, whose own array ops are already loops.
Values lowerMove(Emitter &e, FilterOp filter);
Values lowerMove(Emitter &e, ScatterOp scatter);
Values lowerMove(Emitter &e, HistOp hist);
Values lowerMove(Emitter &e, StreamOp stream);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H
