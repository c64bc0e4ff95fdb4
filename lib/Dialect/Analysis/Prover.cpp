#include "Dialect/Analysis/Prover.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace sarek;

// These make the cost of a proof a constant, however large the program is.
static constexpr unsigned stepsForAProof = 200;
static constexpr size_t factsConsidered = 12;

Prover::Scope::Scope(Prover &prover)
    : prover(prover), facts(prover.history.size()), hostLevel(prover.hostLevel) {}

Prover::Scope::~Scope() {
  for (; prover.history.size() > facts; prover.history.pop_back())
    prover.known[prover.history.back()].facts.pop_back();
  prover.hostLevel = hostLevel;
}

Unknown Prover::addUnknown(unsigned level, Number least, Number greatest) {
  known.push_back({least, greatest});
  return {level, static_cast<unsigned>(known.size() - 1)};
}

void Prover::setCases(Unknown unknown, std::vector<Case> cases) {
  known[unknown.number].cases = std::move(cases);
}

/// Whether it is negative, if that follows from the range of each unknown alone.
std::optional<bool> Prover::isNegative(const Polynomial &value) const {
  constexpr Number far = powerOfTwo(120);
  Number least = value.constant(), greatest = least;
  for (const Polynomial::Monomial &term : value.terms()) {
    Number low = term.coefficient, high = low;
    for (Unknown factor : term.factors()) {
      const Knowledge &x = known[factor.number];
      if (std::max(-low, high) > far / std::max({-x.least, x.greatest, Number{1}}))
        return std::nullopt;
      std::tie(low, high) =
          std::minmax({low * x.least, low * x.greatest, high * x.least, high * x.greatest});
    }
    least += low;
    greatest += high;
  }
  if (least < 0 && greatest >= 0)
    return std::nullopt;
  return least < 0;
}

bool Prover::isKnown(const Polynomial &notNegative) const {
  auto recent = llvm::ArrayRef(known[notNegative.lead().number].facts).take_back(factsConsidered);
  return isNegative(notNegative) == false || llvm::any_of(recent, [&](const Fact &old) {
           return old.given.isAlways() && old.notNegative.terms() == notNegative.terms() &&
                  old.notNegative.constant() <= notNegative.constant();
         });
}

void Prover::bound(const Fact &fact) { learn(fact, 0); }

void Prover::learn(const Fact &fact, unsigned steps) {
  if (fact.given.isNever() || fact.notNegative.isLost() || fact.notNegative.isConstant())
    return;
  Polynomial mine = fact.notNegative.reduced();
  std::optional<Polynomial> slope = mine.slope();
  if (!slope || isKnown(mine))
    return;
  known[mine.lead().number].facts.push_back({mine, fact.given});
  history.push_back(mine.lead().number);
  if (steps == 0 || !slope->isConstant())
    return;

  // Oldest first, so that what follows from the most recent fact is the most recent too.
  constexpr size_t mostPartners = 4;
  std::vector<Fact> opposite = boundsAgainst(mine * -1);
  for (const Fact &other : llvm::reverse(llvm::ArrayRef(opposite).take_front(mostPartners)))
    if (Polynomial otherSlope = *other.notNegative.slope(); otherSlope.isConstant())
      learn({mine * magnitude(otherSlope.constant()) +
                 other.notNegative * magnitude(slope->constant()),
             fact.given & other.given},
            steps - 1);
}

/// The bounds that keep the greatest unknown of `goal` from making it small, most recent first.
std::vector<Fact> Prover::boundsAgainst(const Polynomial &goal) const {
  const Knowledge &x = known[goal.lead().number];
  std::vector<Fact> bounds;
  for (const Fact &fact : llvm::reverse(llvm::ArrayRef(x.facts).take_back(factsConsidered)))
    if (fact.notNegative.rises() == goal.rises())
      bounds.push_back(fact);
  Polynomial lead = goal.lead();
  bounds.push_back({goal.rises() ? lead - x.least : x.greatest - lead});
  return bounds;
}

Premise Prover::atMost(const Polynomial &a, const Polynomial &b) {
  budget = stepsForAProof;
  return prove(b - a);
}

Premise Prover::prove(const Polynomial &goal) {
  if (goal.isLost())
    return Premise::never();
  if (std::optional<bool> negative = isNegative(goal))
    return *negative ? Premise::never() : Premise::always();
  if (budget == 0)
    return Premise::never();
  --budget;
  if (hostLevel && goal.lead().level <= *hostLevel)
    return leaveToHost(goal.reduced());
  return eliminate(goal.reduced());
}

/// Whether it holds only for an array as large as an index can reach, or is part of a hash.
static bool isFarFetched(const Polynomial &goal) {
  return goal.constant() <= -powerOfTwo(30) ||
         llvm::any_of(goal.terms(), [](const Polynomial::Monomial &term) {
           return magnitude(term.coefficient) >= powerOfTwo(32);
         });
}

Premise Prover::leaveToHost(const Polynomial &goal) {
  constexpr unsigned stepsOnTheHost = 12;
  llvm::SaveAndRestore noPremises(hostLevel, {});
  llvm::SaveAndRestore ownBudget(budget, stepsOnTheHost);
  if (eliminate(goal).isAlways())
    return Premise::always();
  // One premise that fails costs a loop the proofs of all its checks, so it has to be likely.
  budget = stepsOnTheHost;
  if (isFarFetched(goal) || prove(-1 - goal).isAlways())
    return Premise::never();
  return Premise::notNegative(goal);
}

// With x the greatest unknown, let the goal be G = g x + ... and a fact F = f x + ... >= 0, where
// g >= 0 and f >= 1. Then H = f (G + 1) - g F - 1 has no x. If H >= 0 then f (G + 1) > 0, so
// G >= 0. Upper bounds are the same with the signs of g and f turned round.
Premise Prover::eliminate(const Polynomial &goal) {
  std::optional<Polynomial> slope = goal.slope();
  if (!slope)
    return Premise::never();
  int64_t sign = goal.rises() ? 1 : -1;
  Polynomial g = *slope * sign;

  Premise proof = Premise::never();
  if (Premise hasSign = prove(g); !hasSign.isNever())
    for (const Fact &fact : boundsAgainst(goal)) {
      if (!hostLevel && !fact.given.isAlways())
        continue;
      Polynomial f = *fact.notNegative.slope() * sign;
      Premise applies = hasSign & fact.given & prove(f - 1);
      if (applies.isNever())
        continue;
      proof = proof | (applies & prove(f * (goal + 1) - g * fact.notNegative - 1));
      if (proof.isAlways())
        return proof;
    }
  return proof | proveEachCase(goal, *slope);
}

Premise Prover::proveEachCase(const Polynomial &goal, const Polynomial &slope) {
  const std::vector<Case> &cases = known[goal.lead().number].cases;
  Premise proof = cases.empty() ? Premise::never() : Premise::always();
  for (const Case &one : cases) {
    if (proof.isNever())
      break;
    Scope scope(*this);
    for (const Fact &fact : one.facts)
      learn(fact, 1);
    proof = proof & prove(goal + slope * (one.value - goal.lead()));
  }
  return proof;
}
