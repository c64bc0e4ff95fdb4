#include "Sarek/IR/BufferOps.h"

using namespace mlir;
using namespace sarek;

LogicalResult AllocOp::verify() {
  MemRefType type = getType();
  if (!type.getLayout().isIdentity() || type.getMemorySpace())
    return emitOpError() << "expected a memref with no layout or memory space, but got " << type;
  if (getDynamicSizes().size() != type.getNumDynamicDims())
    return emitOpError() << "expected " << type.getNumDynamicDims() << " sizes";
  if (getContents() && (!type.hasStaticShape() || !isa<DenseElementsAttr>(*getContents()) ||
                        getContents()->getNumElements() != type.getNumElements()))
    return emitOpError("expected dense contents that fill the buffer");
  return success();
}

LogicalResult ReinterpretOp::verify() {
  auto from = cast<ShapedType>(getSource().getType()), to = cast<ShapedType>(getType());
  if (isa<MemRefType>(from) != isa<MemRefType>(to) || !isScalar(from.getElementType()) ||
      !isScalar(to.getElementType()) || from.getRank() == 0 || to.getRank() == 0 ||
      from.getShape().drop_back() != to.getShape().drop_back())
    return emitOpError("expected arrays of scalars that differ only in their last dimension");
  auto lastBytes = [](ShapedType type) {
    int64_t last = type.getShape().back();
    return ShapedType::isDynamic(last) ? last : last * scalarBytes(type.getElementType());
  };
  if (lastBytes(from) != lastBytes(to))
    return emitOpError("expected last dimensions of the same size in bytes");
  return success();
}

OpFoldResult ReinterpretOp::fold(FoldAdaptor) {
  return getSource().getType() == getType() ? getSource() : OpFoldResult();
}

#define GET_OP_CLASSES
#include "Sarek/IR/BufferOps.cpp.inc"

void SarekDialect::addBufferOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/BufferOps.cpp.inc"
      >();
}
