#include "Dialect/Transforms/ClarifySubviews.h"

#include "Dialect/Builder/Emitter.h"

using namespace mlir;
using namespace sarek;

Value sarek::clarifySubview(memref::SubViewOp view) {
  MemRefType type = view.getType();
  MemRefType whole =
      memref::SubViewOp::inferResultType(view.getSourceType(), view.getStaticOffsets(),
                                         view.getStaticSizes(), view.getStaticStrides());
  if (type.getRank() == whole.getRank() || !llvm::is_contained(type.getShape(), 1))
    return view;

  Emitter e(view);
  SmallVector<int64_t> strides = type.getStridesAndOffset().first, shape;
  SmallVector<OpFoldResult> sizes = view.getMixedSizes();
  for (auto [size, staticSize, stride] :
       llvm::zip(sizes, whole.getShape(), whole.getStridesAndOffset().first)) {
    size_t next = shape.size();
    if (next == strides.size() || type.getDimSize(next) != staticSize || strides[next] != stride)
      continue;
    shape.push_back(staticSize == 1 ? ShapedType::kDynamic : staticSize);
    if (staticSize == 1)
      size = Value(e.index(1));
  }
  Value clear = e.make<memref::SubViewOp>(cast<MemRefType>(type.clone(shape)), view.getSource(),
                                          view.getMixedOffsets(), sizes, view.getMixedStrides());
  Value result = e.make<memref::CastOp>(type, clear);
  view.replaceAllUsesWith(result);
  view.erase();
  return result;
}

static void spellOutStrides(memref::SubViewOp view) {
  MemRefType type = view.getType();
  auto [strides, offset] = type.getStridesAndOffset();
  if (!type.getLayout().isIdentity() || ShapedType::isStaticShape(strides))
    return;
  view.getResult().setType(MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(type.getContext(), offset, strides)));
  Emitter e(view.getLoc(), view->getNextNode());
  auto claim = e.make<memref::CastOp>(type, view);
  view.getResult().replaceAllUsesExcept(claim, claim);
}

void sarek::clarifySubviews(ModuleOp module) {
  module.walk([](memref::SubViewOp view) {
    spellOutStrides(view);
    clarifySubview(view);
  });
}
