// The reverse of a `sarek.fused`, and of the totals, prefixes and emits in it.
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Derivatives/Reverse.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/DerivativeOps.h"

using namespace mlir;
using namespace sarek;

static FusedOp loopOf(Operation *collective) { return cast<FusedOp>(collective->getParentOp()); }

static Values combine(Emitter &e, Operation *collective, ValueRange left, ValueRange right) {
  return repeat(e, collective->getRegion(0).front(), concatenate(left, right));
}

static Values prefixesOf(Emitter &e, Operation *collective, const Values &inputs,
                         bool isExclusive) {
  return scanOver(
      e, loopOf(collective).getSizes()[0], neutralOf(collective), isExclusive,
      [&](Scalar i) { return rowsAt(e, inputs, i); },
      std::bind_front(combine, std::ref(e), collective));
}

/// For each count of inputs from the end, their combination.
static Values suffixesOf(Emitter &e, Operation *collective, const Values &inputs) {
  Scalar count = e(loopOf(collective).getSizes()[0]), last = count - 1;
  return scanOver(
      e, count, neutralOf(collective), true, [&](Scalar t) { return rowsAt(e, inputs, last - t); },
      [&](const Values &later, const Values &earlier) {
        return combine(e, collective, earlier, later);
      });
}

static bool isExclusive(Operation *collective) {
  return isa<PrefixOp>(collective) && cast<PrefixOp>(collective).getExclusive();
}

/// The seed of the combination of the inputs up to `last - t`, from the seeds of a prefix.
static Value seedFromEnd(Emitter &e, Operation *prefix, Value seeds, Scalar last, Scalar t) {
  return isExclusive(prefix) ? elementOr(e, seeds, last - t + 1, 0) : elementAt(e, seeds, last - t);
}

namespace {

/// A square matrix whose null entries are zero.
using Matrix = SmallVector<Values>;

/// Scans the maps v -> A v + b of a linear recurrence. It carries only the components that can be
/// other than zero, and the entries that a product of the matrices can have.
class Recurrence {
public:
  Recurrence(Emitter &e, const Matrix &matrix, const Values &offsets)
      : e(e), matrix(matrix), offsets(offsets) {
    size_t count = offsets.size();
    SmallVector<BitVector> reaches(count, BitVector(count));
    for (size_t row = 0; row < count; ++row)
      for (size_t column = 0; column < count; ++column)
        reaches[row][column] = row == column || matrix[row][column];
    for (size_t via = 0; via < count; ++via)
      for (BitVector &row : reaches)
        if (row[via])
          row |= reaches[via];
    for (size_t row = 0; row < count; ++row)
      if (llvm::any_of(reaches[row].set_bits(), [&](unsigned column) { return offsets[column]; }))
        components.push_back(row);
    for (unsigned row : components)
      for (unsigned column : components)
        if (reaches[row][column])
          entries.emplace_back(row, column);
  }

  /// The value of each of `components` at `index`.
  Values solve(Value index, ValueRange like) {
    Emitter before(index.getParentBlock()->getParentOp());
    Values inputs, neutral;
    auto append = [&](Value value, unsigned row, int64_t identity) {
      inputs.push_back(value ? value : e.constant(0, like[row].getType()));
      neutral.push_back(before.constant(identity, like[row].getType()));
    };
    for (unsigned row : components)
      append(offsets[row], row, 0);
    for (auto [row, column] : entries)
      append(matrix[row][column], row, row == column);
    TypeRange types = ValueRange(inputs).getTypes();
    auto prefix = e.make<PrefixOp>(types, index, inputs, neutral, false);
    fillOperator(e, prefix, types, std::bind_front(&Recurrence::compose, this));
    return prefix.getResults().take_front(components.size());
  }

  SmallVector<unsigned> components;

private:
  Values compose(const Values &first, const Values &second) {
    auto entryOf = [&](const Values &map, unsigned row, unsigned column) {
      const auto *found = llvm::find(entries, std::pair(row, column));
      return found == entries.end() ? Value() : map[components.size() + (found - entries.begin())];
    };
    auto addProduct = [&](Value sum, Value entry, Value other) -> Value {
      if (!entry || !other)
        return sum;
      Real product = scale(e, Real(e, other).to(cast<FloatType>(entry.getType())), entry, true);
      return sum ? Real(e, sum) + product : product;
    };
    Values both;
    for (auto [number, row] : llvm::enumerate(components)) {
      both.push_back(second[number]);
      for (auto [via, offset] : llvm::zip(components, first))
        both.back() = addProduct(both.back(), entryOf(second, row, via), offset);
    }
    for (auto [row, column] : entries) {
      both.emplace_back();
      for (unsigned via : components)
        both.back() =
            addProduct(both.back(), entryOf(second, row, via), entryOf(first, via, column));
    }
    return both;
  }

  Emitter &e;
  const Matrix &matrix;
  const Values &offsets;
  SmallVector<std::pair<unsigned, unsigned>> entries;
};

} // namespace

/// The adjoints of the left values of an operator. Those of what it captures are thrown away.
Values Reverse::pullLeft(Operation *collective, const Values &left, const Values &right,
                         const Values &seeds) {
  Values adjoints;
  for (auto [value, argument] : llvm::zip(left, collective->getRegion(0).getArguments()))
    if (isActive(argument))
      markActive(value);
  Frame rest = within(*e.getInsertionBlock(), [&] {
    sweep([&] {
      for (auto [value, seed] : llvm::zip(combine(e, collective, left, right), seeds))
        add(value, seed);
    });
    for (Value value : left)
      adjoints.push_back(takeSum(value));
  });
  for (auto &[primal, adjoint] : rest)
    for (Contribution contribution : adjoint.contributions)
      contribution.loop.erase();
  return adjoints;
}

Reverse::Seeder Reverse::seedInputs(Operation *collective,
                                    std::function<Value(unsigned, Values)> seed) {
  return [=, this](const IRMapping &mapping, const Values &point) {
    for (auto [number, input] : llvm::enumerate(lookUp(mapping, inputsOf(collective))))
      add(input, seed(number, point));
  };
}

Reverse::Seeder Reverse::pullSum(Operation *collective, const Values &seeds) {
  if (isa<TotalOp>(collective)) {
    for (auto [neutral, seed] : llvm::zip(neutralOf(collective), seeds))
      add(neutral, seed);
    return seedInputs(collective, [=](unsigned number, const Values &) { return seeds[number]; });
  }
  Scalar count = e(loopOf(collective).getSizes()[0]), last = count - 1;
  Values sums(seeds.size());
  for (auto [sum, seed, neutral] : llvm::zip(sums, seeds, neutralOf(collective))) {
    if (!seed)
      continue;
    sum = scanOver(
        e, count, zeroLike(e, neutral), false,
        [&](Scalar t) { return Values{seedFromEnd(e, collective, seed, last, t)}; },
        std::bind_front(addEach, std::ref(e)))[0];
    if (isActive(neutral))
      add(neutral, sumOver(e, count, [&](Scalar i) { return elementAt(e, seed, i); }));
  }
  return seedInputs(collective, [=, this](unsigned number, const Values &point) {
    return sums[number] ? elementAt(e, sums[number], last - point[0]) : Value();
  });
}

/// The product of the other factors is a quotient, unless one of them is zero or the like.
Reverse::Seeder Reverse::pullProduct(TotalOp total, Value product, Value seed) {
  Values inputs = arraysOf(e, total.getParentOp(), total.getInputs());
  Scalar count = e(total.getParentOp().getSizes()[0]);
  auto divide = [&] {
    return emitLoop(e, count, [&](const Values &at) {
      return Values{Real(e, product) / Real(e, elementAt(e, inputs[0], at))};
    });
  };
  auto multiply = [&] {
    Value before = prefixesOf(e, total, inputs, true)[0], after = suffixesOf(e, total, inputs)[0];
    return emitLoop(e, count, [&](const Values &at) {
      Real earlier(e, elementAt(e, before, at));
      return Values{earlier * Real(e, elementAt(e, after, count - 1 - at[0]))};
    });
  };
  Value others = e.choose(isOrdinary(Real(e, product)), divide, multiply)[0];
  return seedInputs(total, [=, this](unsigned, const Values &point) -> Value {
    return scale(e, seed, elementAt(e, others, point));
  });
}

/// Any operator is taken for the recurrence z[i] = z[i - 1] ⊕ x[i]. Once the adjoint of each z[i]
/// is known, each point can be swept on its own. For a total that adjoint comes from z[i] ⊕ (all
/// the rest), and for a prefix from a linear recurrence that runs backwards.
Reverse::Seeder Reverse::pullFold(Operation *collective, const Values &seeds, Values prefixes) {
  FusedOp loop = loopOf(collective);
  Scalar count = e(loop.getSizes()[0]), last = count - 1;
  Values inputs = arraysOf(e, loop, inputsOf(collective)), neutral = neutralOf(collective);
  for (auto [known, again] :
       llvm::zip(prefixes, prefixesOf(e, collective, inputs, isExclusive(collective))))
    known = known ? known : again;
  auto before = [=, this](Scalar i) {
    Values earlier = rowsAt(e, prefixes, isExclusive(collective) ? i : (i - 1).max(0)), left;
    for (auto [start, value] : llvm::zip(neutral, earlier))
      left.push_back(e.make<arith::SelectOp>(i.eq(0), start, value));
    return left;
  };

  // The adjoints of z are stored from the end.
  SmallVector<unsigned> components;
  auto ofTotal = [&](const Values &suffixes, Scalar t) {
    Values left = rowsAt(e, prefixes, last - t), present;
    for (auto [number, adjoint] :
         llvm::enumerate(pullLeft(collective, left, rowsAt(e, suffixes, t), seeds)))
      if (adjoint) {
        components.push_back(number);
        present.push_back(adjoint);
      }
    return present;
  };
  auto ofPrefix = [&](Scalar t) {
    Scalar step = (count - t).min(last);
    Values left = before(step), right = rowsAt(e, inputs, step), offsets;
    Matrix matrix(seeds.size(), Values(seeds.size()));
    for (auto [column, seed] : llvm::enumerate(seeds)) {
      offsets.push_back(seed ? seedFromEnd(e, collective, seed, last, t) : Value());
      if (!isa<FloatType>(left[column].getType()))
        continue;
      Values unit(seeds.size());
      unit[column] = e.constant(1, left[column].getType());
      for (auto [row, entry] : llvm::zip(matrix, pullLeft(collective, left, right, unit)))
        row[column] = entry ? Real(e, entry).unless(t.eq(0), 0) : Value();
    }
    Recurrence recurrence(e, matrix, offsets);
    components = recurrence.components;
    return recurrence.solve(t, left);
  };
  Values suffixes = isa<TotalOp>(collective) ? suffixesOf(e, collective, inputs) : Values();
  Values adjoints = emitLoop(e, count, [&](const Values &at) {
    return isa<TotalOp>(collective) ? ofTotal(suffixes, e(at[0])) : ofPrefix(e(at[0]));
  });

  // A neutral value that is active is also a result: of an empty total, or first in a prefix.
  for (auto [start, seed] : llvm::zip(neutral, seeds))
    if (seed && isActive(start) && isa<TotalOp>(collective))
      add(start, Real(e, seed).unless(count > 0, 0));
    else if (seed && isActive(start) && isExclusive(collective))
      add(start, elementOr(e, seed, e.index(0), 0));

  return [=, this](const IRMapping &mapping, const Values &point) {
    Values left = before(e(point[0]));
    for (auto [start, value] : llvm::zip(neutral, left))
      if (isActive(start))
        markActive(value);
    Values combined = combine(e, collective, left, lookUp(mapping, inputsOf(collective)));
    for (auto [number, array] : llvm::zip(components, adjoints))
      add(combined[number], elementAt(e, array, last - point[0]));
  };
}

/// An emit is unique, or adds, or multiplies ordinary numbers.
Reverse::Seeder Reverse::pullEmit(EmitOp emit, const Values &seeds, const Values &results) {
  FusedOp loop = emit.getParentOp();
  bool multiplies = emit.hasOperator() && !isSum(emit);
  Values gathered(seeds.size());
  for (auto [number, seed, into, input] :
       llvm::enumerate(seeds, emit.getInto(), emit.getInputs())) {
    if (!seed)
      continue;
    Value result = results[number];
    auto through = [&](ValueRange bin, Value factor) -> Value {
      Value share = elementAt(e, seed, bin);
      return multiplies ? scale(e, share, Real(e, elementAt(e, result, bin)) / Real(e, factor))
                        : share;
    };
    // The reads come before the update in place.
    Values bins = sizesOf(e, into), needed = concatenate(emit.getAt(), Values(multiplies, input));
    gathered[number] = revisit(e, loop, needed, [&](const Values &, const Values &own) {
      ValueRange place = ValueRange(own).take_front(bins.size());
      return Values{guarded(e, isInside(e, place, bins), input.getType(), 0,
                            [&] { return through(place, own.back()); })};
    })[0];
    if (!isActive(into))
      continue;
    Value rest = seed;
    if (multiplies)
      rest = tabulate(e, into.getType(), bins,
                      [&](const Values &bin) { return through(bin, elementAt(e, into, bin)); });
    else if (!emit.hasOperator())
      rest = revisit(e, loop, emit.getAt(), [&](const Values &point, const Values &place) {
        return Values{emitUnique(e, point, seed, place, zeroLike(e, input))};
      })[0];
    add(into, rest, true);
  }
  return seedInputs(emit, [=, this](unsigned number, const Values &point) {
    return gathered[number] ? elementAt(e, gathered[number], point) : Value();
  });
}

/// `row`, with the sizes that the rows of all points share.
static Value padded(Emitter &e, FusedOp loop, Value row) {
  Emitter before(e.getLoc(), loop);
  Values sizes = Lookahead(loop).computeSizes(before, row);
  if (!llvm::is_contained(sizes, Value()))
    return row;
  Values own = sizesOf(e, row);
  for (auto [size, actual] : llvm::zip(sizes, own))
    if (!size)
      size = revisit(before, loop, actual, [&](const Values &point, const Values &one) {
        return Values{emitTotal(before, point[0], one[0], 0, [&](Values a, Values b) {
          return Values{before(a[0]).max(b[0])};
        })};
      })[0];
  return tabulate(e, row.getType(), sizes,
                  [&](const Values &at) { return elementOr(e, row, at, 0); });
}

/// Emits a loop for each of `sizes` that `point` has no index for, around `pullPoint`.
void Reverse::pullAxis(ValueRange sizes, Values point,
                       function_ref<void(const Values &)> pullPoint) {
  if (point.size() == sizes.size())
    return pullPoint(point);
  Value count = sizes[point.size()];
  FusedOp loop = emitEmptyLoop(e, count);
  Block &body = *loop.getBody();
  point.push_back(body.getArgument(0));
  Lifter lifter = Lifter::ofMap(e, body, count);
  for (auto &[primal, adjoint] : within(body, [&] { pullAxis(sizes, point, pullPoint); }))
    lift(lifter, body, primal, adjoint);

  // A loop with arrays inside has fast schedules only if it is a map, so sums come after it.
  Emitter inside(e.getLoc(), body.getTerminator());
  bool sumsAfter = Cost(body).holdsArrays && !loop->getParentOfType<FusedOp>();
  Values yields;
  for (const Lifter::Export &kept : lifter.kept)
    yields.push_back(isArray(kept.inside.getType()) ? padded(inside, loop, kept.inside)
                                                    : kept.inside);
  for (const Lifter::Export &term : lifter.sums)
    yields.push_back(sumsAfter ? term.inside : emitSum(inside, point.back(), term.inside));
  Values results = yieldAlso(loop, yields);
  Emitter after(e.getLoc(), loop->getNextNode());
  for (size_t number = lifter.kept.size(); sumsAfter && number < results.size(); ++number)
    results[number] =
        sumOver(after, count, [&](Scalar i) { return elementAt(after, results[number], i); });
  for (auto [exported, result] :
       llvm::zip(llvm::concat<Lifter::Export>(lifter.kept, lifter.sums), results))
    fulfil(exported, result);
}

static bool needsLoop(Value value, Block *body) {
  Cost cost;
  for (Operation *op : opsNeededFor(value, body))
    cost.add(op);
  return cost.hasLoop;
}

/// Whether `array` holds floats that the trip which is being swept hands to the next one.
static bool isCarried(Value array) {
  return holdsFloats(array.getType()) && llvm::any_of(array.getUsers(), [](Operation *user) {
           return isa<YieldOp>(user) && isa<CustomOp>(user->getParentOp());
         });
}

void Reverse::pullNest(FusedOp loop) {
  Block &body = *loop.getBody();
  DenseMap<Value, Value> resultOf, seedOf;
  for (auto [yielded, result] : llvm::zip(loop.getYielded(), loop.getResults()))
    if (auto [first, isNew] = resultOf.try_emplace(yielded, result); !isNew)
      add(first->second, takeSum(result));
  for (Value yielded : loop.getYielded())
    if (Value seed = takeSum(resultOf[yielded]))
      seedOf[yielded] = seed;

  IRMapping arrays;
  DenseMap<Operation *, Seeder> seeders;
  for (Operation &op : body) {
    if (!isa<TotalOp, PrefixOp, EmitOp>(op))
      continue;
    Values seeds, results;
    for (Value own : op.getResults()) {
      seeds.push_back(seedOf.lookup(own));
      results.push_back(resultOf.lookup(own));
      seedOf.erase(own);
      if (llvm::any_of(own.getUsers(),
                       [&](Operation *user) { return user != body.getTerminator(); }))
        arrays.map(own, arraysOf(e, loop, own)[0]);
    }
    Seeder &seeder = seeders[&op];
    if (llvm::none_of(seeds, [](Value seed) { return seed; }))
      continue;
    if (auto emit = dyn_cast<EmitOp>(op))
      seeder = pullEmit(emit, seeds, results);
    else if (isSum(&op))
      seeder = pullSum(&op, seeds);
    else if (isa<TotalOp>(op) && isa_and_present<arith::MulFOp>(soleOperator(&op)))
      seeder = pullProduct(cast<TotalOp>(op), results[0], seeds[0]);
    else
      seeder = pullFold(&op, seeds, isa<TotalOp>(op) ? Values(seeds.size()) : results);
  }

  pullAxis(loop.getSizes(), {}, [&](const Values &point) {
    // What took a loop to compute, or is on a tape, is read from the results instead. The end of
    // the body holds on to it, since the sweep may replace the op that makes it.
    Operation *end = &*e.getInsertionPoint();
    Values reads;
    IRMapping mapping;
    mapping.map(body.getArguments(), point);
    sweep([&] {
      for (Operation &op : body.without_terminator()) {
        if (!seeders.contains(&op))
          repeat(e, op, mapping, Lengths::Keep);
        else if (seeders[&op])
          seeders[&op](mapping, point);
        for (Value own : op.getResults())
          if (arrays.contains(own))
            mapping.map(own, elementAt(e, arrays.lookup(own), point));
      }
      for (auto [yielded, result] : llvm::zip(loop.getYielded(), loop.getResults())) {
        if (Value seed = std::exchange(seedOf[yielded], nullptr))
          add(mapping.lookupOrDefault(yielded), rowAt(e, seed, point));
        if (mapping.contains(yielded) && !isArray(yielded.getType()) &&
            (needsLoop(yielded, &body) || isCarried(result))) {
          end->insertOperands(reads.size(), mapping.lookup(yielded));
          Emitter first(&end->getBlock()->front());
          reads.push_back(elementAt(first, result, point));
        }
      }
    });
    for (auto [number, read] : llvm::enumerate(reads))
      end->getOperand(number).replaceAllUsesWith(read);
    end->setOperands({});
  });
}
