// The one authority on where the bytes of a value lie, wherever a user can see them.
//
// Layout is C's. A scalar is aligned to its size, and `i1` is a byte that holds 0 or 1. A record is
// a struct. A variant is `struct { int32_t tag; union { struct {...} each case; } payload; }`.
#ifndef SAREK_IR_LAYOUT_H
#define SAREK_IR_LAYOUT_H

#include "Sarek/IR/Types.h"

namespace sarek {

/// `sizeof` and `alignof`, of a scalar or an aggregate.
uint64_t sizeOf(mlir::Type element);
uint64_t alignOf(mlir::Type element);

/// Where each field starts.
llvm::ArrayRef<uint64_t> fieldOffsets(RecordType record);

/// Where the union starts. It runs to the end of the variant, padding included.
uint64_t unionOffset(VariantType variant);

/// Where each value of one case starts, from the start of the variant.
llvm::ArrayRef<uint64_t> payloadOffsets(VariantType variant, unsigned tag);

/// The name of a tuple shape: `_tup`, then `_` and a word for each field. The words are `bool`,
/// `int8` to `int64`, `index`, `float16` to `float64` and `bfloat16`; `tup2` and two more words for
/// a nested pair; and `5Point`, a name after its length, for a record or a variant.
std::string tupleShapeName(llvm::ArrayRef<mlir::Type> fieldTypes);

/// The tuple with that name, or null. `named` has the records and variants that it may mention.
RecordType findTupleShape(mlir::MLIRContext *context, llvm::StringRef name,
                          llvm::ArrayRef<mlir::Type> named = {});

} // namespace sarek

#endif // SAREK_IR_LAYOUT_H
