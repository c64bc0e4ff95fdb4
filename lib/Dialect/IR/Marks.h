// Names of unit attributes that one step leaves for another, and for the interpreter.
#ifndef SAREK_DIALECT_IR_MARKS_H
#define SAREK_DIALECT_IR_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace sarek {

/// On a loop or an allocation: the array stands for `tensor.empty`, and may hold anything.
inline constexpr llvm::StringLiteral unspecifiedName = "sarek.unspecified";

/// On a `sarek.prefix`: it counts the points that a filter keeps, and only that filter's emits
/// depend on it.
inline constexpr llvm::StringLiteral countsKeptName = "sarek.counts_kept";

/// On a `memref.store`: other threads may write the same element, and any of them may win.
inline constexpr llvm::StringLiteral anyWinsName = "sarek.any_wins";

/// On a `sarek.poll`: it need only see the failures of earlier kernels, so a cache may answer it.
inline constexpr llvm::StringLiteral pollsEarlierKernelsName = "sarek.earlier_kernels";

} // namespace sarek

#endif // SAREK_DIALECT_IR_MARKS_H
