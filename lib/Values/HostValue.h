// An argument or a result of a program, in host memory.
#ifndef SAREK_VALUES_HOSTVALUE_H
#define SAREK_VALUES_HOSTVALUE_H

#include "mlir/IR/Types.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Error.h"

namespace sarek {

/// Dense, row-major elements in C's layout. A value that is not an array has an empty shape.
class HostValue {
public:
  /// Zeros, or an error if there is no memory for them.
  static llvm::Expected<HostValue> allocate(mlir::Type element, llvm::ArrayRef<int64_t> shape);

  mlir::Type elementType() const { return element; }
  llvm::ArrayRef<int64_t> shape() const { return sizes; }
  llvm::ArrayRef<char> bytes() const { return {memory.get(), byteCount}; }
  llvm::MutableArrayRef<char> bytes() { return {memory.get(), byteCount}; }

  /// Sees the same bytes as other elements in another shape.
  void reinterpret(mlir::Type newElement, llvm::ArrayRef<int64_t> newShape) {
    element = newElement;
    sizes.assign(newShape.begin(), newShape.end());
  }

private:
  HostValue() = default;

  mlir::Type element;
  llvm::SmallVector<int64_t> sizes;
  std::unique_ptr<char, llvm::FreeDeleter> memory;
  size_t byteCount = 0;
};

} // namespace sarek

#endif // SAREK_VALUES_HOSTVALUE_H
