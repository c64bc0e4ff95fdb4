// Proves inequalities between mathematical integers, which never wrap. It knows nothing of IR.
//
// Each fact is filed under its greatest unknown, as a bound on it. To prove that a polynomial is
// not negative, its greatest unknown is replaced by one of its bounds, and so on until a constant
// is left: Fourier-Motzkin elimination, depth first and with a budget. With 0 <= i < n,
//
//   n - 1 - i / 2   ->   n - 1 - i   ->   0
//
// If what is left has only unknowns that the host can read, it becomes the premise of the proof.
#ifndef SAREK_DIALECT_ANALYSIS_PROVER_H
#define SAREK_DIALECT_ANALYSIS_PROVER_H

#include "Dialect/Analysis/Premise.h"

#include <deque>

namespace sarek {

struct Fact {
  Polynomial notNegative;
  Premise given = Premise::always();
};

/// One of the values that an unknown may have, with what is true when it does.
struct Case {
  Polynomial value;
  std::vector<Fact> facts;
};

class Prover {
public:
  /// Forgets, when it ends, the facts that were added while it lived.
  class Scope {
  public:
    explicit Scope(Prover &prover);
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    Prover &prover;
    size_t facts;
    std::optional<unsigned> hostLevel;
  };

  Unknown addUnknown(unsigned level, Number least, Number greatest);
  /// Says that `unknown` equals one of `cases`, whose unknowns are all less than it.
  void setCases(Unknown unknown, std::vector<Case> cases);

  /// Adds a fact, and nothing that follows from it about other unknowns.
  void bound(const Fact &fact);
  /// Adds a fact and what follows most directly: with `0 <= i`, `i < n` also gives `0 < n`.
  void learn(const Fact &fact, unsigned steps = 3);

  /// Until the scope ends, premises may mention unknowns up to `level`.
  void allowPremises(unsigned level) { hostLevel = level; }

  /// What it takes for `a <= b`.
  Premise atMost(const Polynomial &a, const Polynomial &b);

private:
  struct Knowledge {
    Number least, greatest;
    std::vector<Fact> facts;
    std::vector<Case> cases;
  };

  Premise prove(const Polynomial &goal);
  Premise leaveToHost(const Polynomial &goal);
  Premise eliminate(const Polynomial &goal);
  Premise proveEachCase(const Polynomial &goal, const Polynomial &slope);
  std::vector<Fact> boundsAgainst(const Polynomial &goal) const;
  std::optional<bool> isNegative(const Polynomial &value) const;
  bool isKnown(const Polynomial &notNegative) const;

  std::deque<Knowledge> known;
  /// Under which unknown each fact is filed, oldest first.
  std::vector<unsigned> history;
  std::optional<unsigned> hostLevel;
  unsigned budget = 0;
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_PROVER_H
