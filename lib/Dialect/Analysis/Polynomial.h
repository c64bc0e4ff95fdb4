// Polynomials over unknown integers. One that would be too large to be worth reasoning about is
// *lost*, as is everything computed from it; the others are exact.
#ifndef SAREK_DIALECT_ANALYSIS_POLYNOMIAL_H
#define SAREK_DIALECT_ANALYSIS_POLYNOMIAL_H

#include "llvm/ADT/ArrayRef.h"

#include <compare>
#include <optional>

namespace sarek {

using Number = __int128;

constexpr Number powerOfTwo(unsigned exponent) { return Number{1} << exponent; }
constexpr Number magnitude(Number x) { return x < 0 ? -x : x; }
/// For a positive divisor.
constexpr Number floorDivide(Number x, Number divisor) { return x / divisor - (x % divisor < 0); }

/// Unknowns are ordered by how deep in the program they are defined, then by age.
struct Unknown {
  auto operator<=>(const Unknown &) const = default;

  unsigned level;
  unsigned number;
};

class Polynomial {
public:
  struct Monomial {
    static constexpr unsigned highestDegree = 3;

    /// Greatest first.
    llvm::ArrayRef<Unknown> factors() const { return {unknowns, degree}; }
    bool operator==(const Monomial &other) const;

    Number coefficient;
    unsigned degree;
    Unknown unknowns[highestDegree];
  };

  Polynomial(Number constant = 0) : offset(constant) {}
  Polynomial(Unknown unknown) : count(1) { monomials[0] = {1, 1, {unknown}}; }

  friend Polynomial operator+(const Polynomial &a, const Polynomial &b);
  friend Polynomial operator-(const Polynomial &a, const Polynomial &b) { return a + b * -1; }
  friend Polynomial operator*(const Polynomial &a, const Polynomial &b);

  /// Nothing else may be asked of a polynomial that is.
  bool isLost() const { return lost; }

  /// Everything but the constant, greatest first.
  llvm::ArrayRef<Monomial> terms() const { return {monomials, count}; }
  Number constant() const { return offset; }
  bool isConstant() const { return count == 0; }

  /// The greatest unknown. A constant has none.
  Unknown lead() const { return monomials[0].unknowns[0]; }
  /// What the greatest unknown is multiplied by, unless that is a multiple of itself.
  std::optional<Polynomial> slope() const;
  /// Whether the greatest term has a positive coefficient.
  bool rises() const { return monomials[0].coefficient > 0; }

  /// The polynomial with the smallest coefficients that is negative exactly where this one is.
  Polynomial reduced() const;

private:
  static constexpr unsigned mostTerms = 10;

  void add(Monomial term);
  Number multiply(Number a, Number b);
  Number keep(Number value);

  Number offset = 0;
  unsigned count = 0;
  bool lost = false;
  Monomial monomials[mostTerms];
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_POLYNOMIAL_H
