// Changes to the types of a `spirv.module` that is to become source code.
#ifndef SAREK_COMPILER_EXPORT_SHADERTYPES_H
#define SAREK_COMPILER_EXPORT_SHADERTYPES_H

#include "Sarek/IR/Types.h"
#include "llvm/ADT/StringMap.h"

namespace sarek {

/// The record that each array holds, by the array's name.
using RecordArrays = llvm::StringMap<RecordType>;

/// Gives each buffer a block of its own, and turns the words of an array of records into structs:
///
///   uintBitsToFloat(points.data[i * 2 + 1])    =>    points.data[i].y
///
/// An array stays as words unless each field is one word, and each access is known to be to one.
void declareStructs(mlir::Operation *module, const RecordArrays &records);

/// Turns each `i64`, which must stand for an `index`, into an `i32`. It keeps its 8 bytes in
/// buffers and push constants.
mlir::LogicalResult narrowIndices(mlir::Operation *module);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_SHADERTYPES_H
