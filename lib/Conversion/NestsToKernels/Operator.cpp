#include "Conversion/NestsToKernels/Operator.h"

#include "Dialect/Analysis/Cost.h"
#include "Sarek/IR/Dialect.h"

using namespace mlir;
using namespace sarek;

void Operator::append(Block &body, ValueRange neutral, bool commutative) {
  bodies.push_back(&body);
  llvm::append_range(neutralValues, neutral);
  allCommute &= commutative;
}

Values Operator::operator()(Emitter &e, ValueRange left, ValueRange right) const {
  Values combined;
  for (Block *body : bodies) {
    size_t first = combined.size(), count = body->getNumArguments() / 2;
    combined.append(
        e.inlineBlock(*body, concatenate(left.slice(first, count), right.slice(first, count))));
  }
  return combined;
}

bool Operator::mayFail() const {
  return llvm::any_of(bodies, [](Block *body) { return Cost(*body).mayStopEarly(); });
}

unsigned Operator::arithmetic() const {
  unsigned sum = 0;
  for (Block *body : bodies)
    sum += Cost(*body).arithmetic;
  return sum;
}

unsigned Operator::bytes() const {
  unsigned sum = 0;
  for (Type type : types())
    sum += scalarBytes(type);
  return sum;
}

Values Operator::neutral(size_t count) const {
  Values totals;
  for (size_t number = 0; number < count; ++number)
    totals.append(neutralValues);
  return totals;
}

Values Operator::sideBySide(Emitter &e, ValueRange left, ValueRange right) const {
  Values totals;
  for (size_t number = 0; totals.size() < left.size(); ++number)
    totals.append((*this)(e, pick(left, number), pick(right, number)));
  return totals;
}

Values sarek::combineAsTree(ArrayRef<Values> items,
                            function_ref<Values(const Values &, const Values &)> combine) {
  if (items.size() == 1)
    return items.front();
  Values left = combineAsTree(items.take_front(items.size() / 2), combine);
  return combine(left, combineAsTree(items.drop_front(items.size() / 2), combine));
}
