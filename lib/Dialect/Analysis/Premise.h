// What a proof rests on: nothing, or inequalities that the host can test before a loop starts.
#ifndef SAREK_DIALECT_ANALYSIS_PREMISE_H
#define SAREK_DIALECT_ANALYSIS_PREMISE_H

#include "Dialect/Analysis/Polynomial.h"

#include <vector>

namespace sarek {

/// Holds if, in one of its alternatives, no polynomial is negative. To stay small it may drop
/// alternatives, which only makes it hold less often.
class Premise {
public:
  using Alternative = std::vector<Polynomial>;

  static Premise never() { return {false, {}}; }
  static Premise always() { return {true, {}}; }
  static Premise notNegative(const Polynomial &value) { return {false, {{value}}}; }

  bool isNever() const { return !certain && choices.empty(); }
  bool isAlways() const { return certain; }
  /// Those of a premise that is not `always`.
  llvm::ArrayRef<Alternative> alternatives() const { return choices; }

  Premise operator|(const Premise &other) const;
  Premise operator&(const Premise &other) const;

private:
  Premise(bool certain, std::vector<Alternative> choices)
      : certain(certain), choices(std::move(choices)) {}

  void offer(const Alternative &alternative);

  bool certain;
  std::vector<Alternative> choices;
};

/// Whether `a` has each inequality of `b`, or one that is stronger by a constant.
bool implies(const Premise::Alternative &a, const Premise::Alternative &b);

/// Adds an inequality to a list, keeping the stronger of two that differ only in their constant.
void strengthen(Premise::Alternative &all, const Polynomial &notNegative);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_PREMISE_H
