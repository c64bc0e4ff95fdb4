#include "Dialect/Analysis/SizeEqualities.h"

#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

SizeEqualities::SizeEqualities(Operation *op) {
  for (; !op->hasTrait<OpTrait::IsIsolatedFromAbove>(); op = op->getParentOp())
    for (Operation *earlier = op->getPrevNode(); earlier; earlier = earlier->getPrevNode())
      pass(earlier);
}

void SizeEqualities::pass(Operation *op) {
  auto assertion = dyn_cast<AssertOp>(op);
  auto comparison = assertion ? assertion.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!comparison || comparison.getPredicate() != arith::CmpIPredicate::eq ||
      !comparison.getLhs().getType().isIndex())
    return;
  Size a = leader(sizeOf(comparison.getLhs())), b = leader(sizeOf(comparison.getRhs()));
  if (a != b)
    equalTo[b] = a;
}

SizeEqualities::Size SizeEqualities::sizeOf(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return {nullptr, *constant};
  if (Operation *dim = value.getDefiningOp(); isa_and_present<tensor::DimOp, memref::DimOp>(dim))
    if (std::optional<int64_t> dimension = getConstantIntValue(dim->getOperand(1)))
      return sizeOf(dim->getOperand(0), *dimension);
  return {value, -1};
}

SizeEqualities::Size SizeEqualities::sizeOf(Value array, int64_t dimension) {
  auto type = cast<ShapedType>(array.getType());
  if (!type.isDynamicDim(dimension))
    return {nullptr, type.getDimSize(dimension)};
  auto fused = array.getDefiningOp<FusedOp>();
  if (fused && std::cmp_less(dimension, fused.getSizes().size()) &&
      !fused.isTotal(cast<OpResult>(array).getResultNumber()))
    return sizeOf(fused.getSizes()[dimension]);
  return {array, dimension};
}

SizeEqualities::Size SizeEqualities::leader(Size size) {
  for (auto next = equalTo.find(size); next != equalTo.end(); next = equalTo.find(size))
    size = next->second;
  return size;
}

bool SizeEqualities::areEqual(ValueRange a, ValueRange b) {
  return a.size() == b.size() && llvm::all_of_zip(a, b, [&](Value x, Value y) {
           return leader(sizeOf(x)) == leader(sizeOf(y));
         });
}

bool SizeEqualities::hasSizes(Value array, ValueRange sizes) {
  return std::cmp_equal(cast<ShapedType>(array.getType()).getRank(), sizes.size()) &&
         llvm::all_of(llvm::enumerate(sizes), [&](auto size) {
           return leader(sizeOf(array, size.index())) == leader(sizeOf(size.value()));
         });
}
