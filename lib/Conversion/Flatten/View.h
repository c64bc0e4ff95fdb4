// A memref as a flat buffer and the numbers that index it.
#ifndef SAREK_CONVERSION_FLATTEN_VIEW_H
#define SAREK_CONVERSION_FLATTEN_VIEW_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

struct View {
  /// A dense, row-major view of all of `buffer`.
  static View dense(Emitter &e, mlir::Value buffer, mlir::ValueRange sizes);

  /// The rank-1 buffer under a memref of `type`, in which an `i1` takes a byte.
  static mlir::MemRefType bufferType(mlir::MemRefType type);
  /// The types of the parts that `type` does not fix: its buffer, then indices.
  static llvm::SmallVector<mlir::Type> partTypes(mlir::MemRefType type);
  /// What the name of each of those parts adds to the memref's: nothing, `_len`, `_offset`, ...
  static llvm::SmallVector<std::string> partSuffixes(mlir::MemRefType type);
  static std::string sizeSuffix(mlir::ShapedType type, unsigned dimension);
  static View fromParts(Emitter &e, mlir::MemRefType type, mlir::ValueRange parts);
  Values parts(Emitter &e, mlir::MemRefType type) const;

  /// Where the element at `indices` is in the buffer.
  Scalar position(Emitter &e, mlir::ValueRange indices) const;

  mlir::Value buffer, offset;
  Values sizes, strides;
};

} // namespace sarek

#endif // SAREK_CONVERSION_FLATTEN_VIEW_H
