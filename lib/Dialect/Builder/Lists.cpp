#include "Dialect/Builder/Lists.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace sarek;

Value sarek::emitList(Emitter &e, ShapedType array, ValueRange elements) {
  Values sizes;
  for (int64_t size : array.getShape())
    sizes.push_back(e.index(size));
  return tabulate(e, array, sizes, [&](const Values &at) {
    Scalar position = positionOf(e, at, sizes);
    Value chosen = elements.front();
    for (auto [number, element] : llvm::drop_begin(llvm::enumerate(elements)))
      chosen = e.select(position.eq(number), element, chosen);
    return chosen;
  });
}

/// The number that `condition` compares `index` with.
static std::optional<int64_t> numberTested(Value condition, Value index) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::eq || test.getLhs() != index)
    return std::nullopt;
  return getConstantIntValue(test.getRhs());
}

Values sarek::listedElements(Value array) {
  auto loop = array.getDefiningOp<FusedOp>();
  if (!loop || loop.getSizes().size() != 1 || !isMemoryEffectFree(loop))
    return {};
  DenseMap<int64_t, Value> chosen;
  Value rest = loop.getYielded()[cast<OpResult>(array).getResultNumber()];
  std::optional<int64_t> length = getConstantIntValue(loop.getSizes().front());
  while (length && !isDefinedOutside(rest, loop)) {
    auto choice = rest.getDefiningOp<arith::SelectOp>();
    std::optional<int64_t> number =
        choice ? numberTested(choice.getCondition(), loop.getIndices().front()) : std::nullopt;
    if (!number || *number < 0 || *number >= *length ||
        !isDefinedOutside(choice.getTrueValue(), loop))
      return {};
    chosen.try_emplace(*number, choice.getTrueValue());
    rest = choice.getFalseValue();
  }
  // Equal elements at the start need no choice, but a long run of them is quicker as a loop.
  constexpr int64_t longestRun = 8;
  if (!length || !isScalar(rest.getType()) || *length - chosen.size() > longestRun)
    return {};
  return llvm::map_to_vector(llvm::seq(*length),
                             [&](int64_t number) { return chosen.lookup_or(number, rest); });
}
