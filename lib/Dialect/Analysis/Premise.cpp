#include "Dialect/Analysis/Premise.h"

#include "llvm/ADT/STLExtras.h"

using namespace sarek;

static bool isAsStrong(const Polynomial &a, const Polynomial &b) {
  return a.terms() == b.terms() && a.constant() <= b.constant();
}

bool sarek::implies(const Premise::Alternative &a, const Premise::Alternative &b) {
  return llvm::all_of(b, [&](const Polynomial &wanted) {
    return llvm::any_of(a, [&](const Polynomial &given) { return isAsStrong(given, wanted); });
  });
}

void sarek::strengthen(Premise::Alternative &all, const Polynomial &notNegative) {
  auto twin =
      llvm::find_if(all, [&](const Polynomial &p) { return p.terms() == notNegative.terms(); });
  if (twin == all.end())
    all.push_back(notNegative);
  else if (isAsStrong(notNegative, *twin))
    *twin = notNegative;
}

void Premise::offer(const Alternative &alternative) {
  constexpr size_t mostAlternatives = 4, mostInequalities = 16;
  if (alternative.size() > mostInequalities ||
      llvm::any_of(choices, [&](const Alternative &old) { return implies(alternative, old); }))
    return;
  llvm::erase_if(choices, [&](const Alternative &old) { return implies(old, alternative); });
  if (choices.size() < mostAlternatives)
    choices.push_back(alternative);
}

Premise Premise::operator|(const Premise &other) const {
  if (certain || other.certain)
    return always();
  Premise either = *this;
  for (const Alternative &alternative : other.choices)
    either.offer(alternative);
  return either;
}

Premise Premise::operator&(const Premise &other) const {
  if (certain || other.certain)
    return certain ? other : *this;
  Premise both = never();
  for (const Alternative &mine : choices)
    for (const Alternative &theirs : other.choices) {
      Alternative joined = mine;
      for (const Polynomial &inequality : theirs)
        strengthen(joined, inequality);
      both.offer(joined);
    }
  return both;
}
