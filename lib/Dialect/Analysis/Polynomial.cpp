#include "Dialect/Analysis/Polynomial.h"

#include <algorithm>
#include <utility>

using namespace sarek;

using Monomial = Polynomial::Monomial;

static std::strong_ordering compareFactors(const Monomial &a, const Monomial &b) {
  for (unsigned i = 0; i < a.degree && i < b.degree; ++i)
    if (auto order = a.unknowns[i] <=> b.unknowns[i]; order != 0)
      return order;
  return a.degree <=> b.degree;
}

bool Monomial::operator==(const Monomial &other) const {
  return coefficient == other.coefficient && compareFactors(*this, other) == 0;
}

Number Polynomial::keep(Number value) {
  constexpr Number limit = powerOfTwo(100);
  lost |= value <= -limit || value >= limit;
  return lost ? 0 : value;
}

Number Polynomial::multiply(Number a, Number b) {
  Number product = 0;
  lost |= __builtin_mul_overflow(a, b, &product);
  return keep(product);
}

void Polynomial::add(Monomial term) {
  if (term.coefficient == 0)
    return;
  Monomial *place = monomials, *end = monomials + count;
  while (place != end && compareFactors(*place, term) > 0)
    ++place;
  if (place != end && compareFactors(*place, term) == 0) {
    place->coefficient = keep(place->coefficient + term.coefficient);
    if (place->coefficient == 0)
      count = std::copy(place + 1, end, place) - monomials;
  } else if (count == mostTerms) {
    lost = true;
  } else {
    std::copy_backward(place, end, end + 1);
    *place = term;
    ++count;
  }
}

namespace sarek {

Polynomial operator+(const Polynomial &a, const Polynomial &b) {
  Polynomial sum = a;
  sum.lost |= b.lost;
  sum.offset = sum.keep(a.offset + b.offset);
  for (const Monomial &term : b.terms())
    sum.add(term);
  return sum;
}

Polynomial operator*(const Polynomial &a, const Polynomial &b) {
  Polynomial product;
  product.lost = a.lost || b.lost;
  product.offset = product.multiply(a.offset, b.offset);
  for (Monomial y : b.terms()) {
    y.coefficient = product.multiply(y.coefficient, a.offset);
    product.add(y);
  }
  for (Monomial x : a.terms()) {
    for (const Monomial &y : b.terms()) {
      Monomial both{product.multiply(x.coefficient, y.coefficient), x.degree + y.degree};
      product.lost |= both.degree > Monomial::highestDegree;
      if (product.lost)
        return product;
      std::ranges::merge(x.factors(), y.factors(), both.unknowns, std::greater<>());
      product.add(both);
    }
    x.coefficient = product.multiply(x.coefficient, b.offset);
    product.add(x);
  }
  return product;
}

} // namespace sarek

std::optional<Polynomial> Polynomial::slope() const {
  Polynomial slope;
  for (const Monomial &term : terms()) {
    if (term.unknowns[0] != lead())
      break;
    if (term.degree == 1) {
      slope.offset = term.coefficient;
    } else if (term.unknowns[1] == lead()) {
      return std::nullopt;
    } else {
      Monomial rest{term.coefficient, term.degree - 1};
      std::ranges::copy(term.factors().drop_front(), rest.unknowns);
      slope.add(rest);
    }
  }
  return slope;
}

Polynomial Polynomial::reduced() const {
  Number divisor = 0;
  for (const Monomial &term : terms())
    for (Number rest = magnitude(term.coefficient); rest != 0;)
      divisor = std::exchange(rest, divisor % rest);
  Polynomial result = *this;
  if (divisor <= 1)
    return result;
  for (unsigned i = 0; i < count; ++i)
    result.monomials[i].coefficient /= divisor;
  result.offset = floorDivide(offset, divisor);
  return result;
}
