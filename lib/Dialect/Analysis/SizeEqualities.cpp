#include "Dialect/Analysis/SizeEqualities.h"

#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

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
  Key a = leader(Size::of(comparison.getLhs())), b = leader(Size::of(comparison.getRhs()));
  if (a != b)
    equalTo[b] = a;
}

SizeEqualities::Key SizeEqualities::leader(Size size) {
  Key key = {size.value, size.number};
  for (auto next = equalTo.find(key); next != equalTo.end(); next = equalTo.find(key))
    key = next->second;
  return key;
}

bool SizeEqualities::areEqual(ValueRange a, ValueRange b) {
  return a.size() == b.size() && llvm::all_of_zip(a, b, [&](Value x, Value y) {
           return leader(Size::of(x)) == leader(Size::of(y));
         });
}

bool SizeEqualities::hasSizes(Value array, ValueRange sizes) {
  return std::cmp_equal(cast<ShapedType>(array.getType()).getRank(), sizes.size()) &&
         llvm::all_of(llvm::enumerate(sizes), [&](auto size) {
           return leader(Size::of(array, size.index())) == leader(Size::of(size.value()));
         });
}
