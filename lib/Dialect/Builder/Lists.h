// A *list* is an array whose elements are given one by one. Its loop chooses among them by index:
//
//   sarek.fused [3] (%i) { yield select(%i == 2, %c, select(%i == 1, %b, %a)) }
//
// So it fuses like any other loop, but running it whole takes time in the square of its length.
#ifndef SAREK_DIALECT_BUILDER_LISTS_H
#define SAREK_DIALECT_BUILDER_LISTS_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// `array` has a static shape, and `elements` are in the order of memory.
mlir::Value emitList(Emitter &e, mlir::ShapedType array, mlir::ValueRange elements);

/// The elements of `array`, if it is a list of one dimension; otherwise none.
Values listedElements(mlir::Value array);

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_LISTS_H
