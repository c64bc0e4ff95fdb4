#include "Dialect/Transforms/PremiseTest.h"

#include <map>

using namespace mlir;
using namespace sarek;

/// The terms of a polynomial together stay below 2^termBits in size, and so does any constant that
/// is added to them.
static constexpr unsigned termBits = 61;

namespace {

class Tester {
public:
  Tester(Emitter &e, const IndexForms &analysis) : e(e), analysis(analysis) {}

  Scalar test(const Premise::Alternative &inequalities) {
    Scalar all = truth(true);
    for (const Polynomial &inequality : inequalities) {
      Scalar sum = sumOfTerms(inequality);
      Number least = -inequality.constant();
      if (least > -powerOfTwo(termBits))
        all = all & (sum >= static_cast<int64_t>(std::min(least, powerOfTwo(termBits))));
    }
    return all;
  }

  Scalar test(const Premise &premise) {
    Scalar any = truth(false);
    for (const Premise::Alternative &alternative : premise.alternatives())
      any = any | test(alternative);
    return any;
  }

  /// Whether all that has been computed so far is exact.
  Scalar nothingWraps() {
    Scalar all = truth(fits);
    for (auto &[unknown, input] : inputs) {
      auto largest = static_cast<int64_t>(input.largest);
      all = all & (e(input.value) + largest).isBelow(2 * largest);
    }
    return all;
  }

private:
  struct Input {
    Value value;
    /// How far from zero it may be.
    Number largest;
  };

  Scalar truth(bool value) { return e.constant(value, e.getI1Type()); }

  Scalar sumOfTerms(const Polynomial &polynomial) {
    Scalar sum = e.index(0);
    for (const Polynomial::Monomial &term : polynomial.terms()) {
      Number weight = magnitude(term.coefficient) * static_cast<int64_t>(polynomial.terms().size());
      unsigned spare = termBits - 1;
      while (spare != 0 && weight > powerOfTwo(termBits - 1 - spare))
        --spare;
      if (spare == 0) {
        fits = false;
        continue;
      }
      Scalar product = e.index(static_cast<int64_t>(term.coefficient));
      for (Unknown factor : term.factors())
        product = valueOf(factor, powerOfTwo(spare / term.factors().size())) * product;
      sum = sum + product;
    }
    return sum;
  }

  Scalar valueOf(Unknown unknown, Number largest) {
    if (!inputs.contains(unknown)) {
      Value value = std::visit([&](const auto &meaning) -> Value { return read(meaning); },
                               analysis.meaningOf(unknown));
      inputs[unknown] = {value, largest};
    }
    Input &input = inputs[unknown];
    input.largest = std::min(input.largest, largest);
    return e(input.value);
  }

  Scalar read(Value value) { return e(value).signedTo(e.getIndexType()); }
  Scalar read(const IndexForms::Size &size) { return e.dim(size.array, size.dimension); }

  Scalar read(const IndexForms::Quotient &quotient) {
    Number constant = quotient.dividend.constant();
    if (magnitude(constant) >= powerOfTwo(termBits)) {
      fits = false;
      return e.index(0);
    }
    Scalar dividend = sumOfTerms(quotient.dividend) + static_cast<int64_t>(constant);
    return e.fold<arith::FloorDivSIOp>(dividend, e.index(static_cast<int64_t>(quotient.divisor)));
  }

  Emitter &e;
  const IndexForms &analysis;
  std::map<Unknown, Input> inputs;
  bool fits = true;
};

} // namespace

Value sarek::testPremises(Emitter &e, const IndexForms &analysis, ArrayRef<Premise> premises) {
  // The checks of one loop mostly ask for the same few things.
  Premise::Alternative common;
  for (const Premise &premise : premises)
    if (premise.alternatives().size() == 1)
      for (const Polynomial &inequality : premise.alternatives().front())
        strengthen(common, inequality);

  Tester tester(e, analysis);
  Scalar all = tester.test(common);
  for (const Premise &premise : premises)
    if (llvm::none_of(premise.alternatives(), [&](auto &one) { return implies(common, one); }))
      all = all & tester.test(premise);
  return all & tester.nothingWraps();
}
