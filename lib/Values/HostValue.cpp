#include "Values/HostValue.h"

#include "Sarek/IR/Layout.h"

using namespace mlir;
using namespace sarek;

llvm::Expected<HostValue> HostValue::allocate(Type element, ArrayRef<int64_t> shape) {
  HostValue value;
  value.element = element;
  value.sizes.assign(shape.begin(), shape.end());
  value.byteCount = llvm::is_contained(shape, 0) ? 0 : sizeOf(element);
  for (int64_t size : shape)
    value.byteCount = llvm::SaturatingMultiply<size_t>(value.byteCount, size);
  value.memory.reset(static_cast<char *>(std::calloc(std::max<size_t>(value.byteCount, 1), 1)));
  if (!value.memory)
    return llvm::createStringError("out of memory: cannot allocate " + Twine(value.byteCount) +
                                   " bytes");
  return value;
}
