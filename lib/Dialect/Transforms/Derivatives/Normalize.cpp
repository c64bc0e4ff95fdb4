#include "Dialect/Transforms/Derivatives/Normalize.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Transforms/Derivatives/FewInputs.h"
#include "Dialect/Transforms/Derivatives/Loops.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static void replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

/// Puts `values`, which are made before the loop, in the place of the results of a total or an
/// emit.
static void replaceResults(Operation *collective, ValueRange values) {
  auto loop = cast<FusedOp>(collective->getParentOp());
  for (auto [result, yielded] : llvm::zip(loop.getResults(), loop.getYielded()))
    if (yielded.getDefiningOp() == collective)
      result.replaceAllUsesWith(values[cast<OpResult>(yielded).getResultNumber()]);
}

static Values combine(Emitter &e, Operation *collective, ValueRange left, ValueRange right) {
  return e.inlineBlock(collective->getRegion(0).front(), concatenate(left, right));
}

static Scalar areSame(Emitter &e, Value a, Value b) {
  Scalar equal = Real(e, a).eq(Real(e, b)), isNaN = Real(e, a).isNaN();
  return equal | (isNaN & Real(e, b).isNaN());
}

static Value surrogate(Emitter &e, Value value, Value twin) {
  return e.make<SurrogateOp>(value.getType(), value, twin);
}

static Values lowest(Emitter &e, const Values &a, const Values &b) { return {e(a[0]).min(b[0])}; }

/// An element that is computed anew from the maps of `block`, so that their other points have no
/// part in its derivative.
static Value recomputed(Emitter &e, Value array, Value index, Block *block) {
  constexpr unsigned mostCopies = 8;
  Value element = elementAt(e, array, index);
  SmallVector<tensor::ExtractOp> reads = {element.getDefiningOp<tensor::ExtractOp>()};
  for (unsigned copies = 0; copies < mostCopies && !reads.empty();) {
    tensor::ExtractOp read = reads.pop_back_val();
    auto map = read ? read.getTensor().getDefiningOp<FusedOp>() : nullptr;
    if (!map || map->getBlock() != block || !isMap(map) ||
        map.getSizes().size() != read.getIndices().size())
      continue;
    ++copies;
    Operation *before = read->getPrevNode();
    Emitter at(read);
    Value value = repeat(at, *map.getBody(),
                         read.getIndices())[cast<OpResult>(read.getTensor()).getResultNumber()];
    for (Operation *op = read->getPrevNode(); op != before; op = op->getPrevNode())
      if (auto inner = dyn_cast<tensor::ExtractOp>(op))
        reads.push_back(inner);
    element = element == read.getResult() ? value : element;
    replace(read, value);
  }
  return element;
}

/// The index of the winner, or the largest index if that is the neutral value.
static Value emitWinner(Emitter &e, Operation *extreme, Value index, Value input, Value neutral,
                        Value nobody) {
  Values contender = {input, index};
  TypeRange types = ValueRange(contender).getTypes();
  auto total = e.make<TotalOp>(types, index, contender, Values{neutral, nobody}, true);
  auto wins = [&](Value a, Value b) {
    Scalar isBetter = beats(extreme, Real(e, a), Real(e, b));
    if (!isa<arith::MaximumFOp, arith::MinimumFOp>(extreme))
      return isBetter;
    Scalar isNaN = Real(e, a).isNaN();
    return isBetter | (isNaN & ~Real(e, b).isNaN());
  };
  fillOperator(e, total, types, [&](const Values &left, const Values &right) {
    Scalar isRightBetter = wins(right[0], left[0]), isLeftBetter = wins(left[0], right[0]);
    Scalar isRightFirst = e(right[1]) < left[1];
    return e.select(isRightBetter | (~isLeftBetter & isRightFirst), right, left);
  });
  return total.getResult(1);
}

static void followWinner(Emitter &e, TotalOp total) {
  FusedOp loop = total.getParentOp();
  Value count = loop.getSizes()[0], neutral = total.getNeutral()[0], nobody = e.index(INT64_MAX);
  Value inputs = arraysOf(e, loop, total.getInputs())[0];
  Values found = emitLoop(e, count, [&](const Values &at) {
    Value input = elementAt(e, inputs, at);
    auto same = e.make<TotalOp>(neutral.getType(), at[0], input, neutral, true);
    fillOperator(e, same, neutral.getType(), std::bind_front(combine, std::ref(e), total));
    return Values{same.getResult(0),
                  emitWinner(e, soleOperator(total), at[0], input, neutral, nobody)};
  });
  Value winner = found[1];
  // A thread that has failed a check may leave any number in its team's total.
  Values twin = e.choose(
      e(winner).isBelow(count),
      [&] { return Values{recomputed(e, inputs, winner, loop->getBlock())}; },
      [&] { return Values{neutral}; });
  replaceResults(total, surrogate(e, found[0], twin[0]));
}

/// The points of a prefix keep their order, so its operator can favour the left.
static void favourLeft(PrefixOp prefix, Operation *extreme) {
  Operation *yield = prefix.getBody()->getTerminator();
  Emitter e(extreme->getLoc(), yield);
  Real left(e, prefix.getBody()->getArgument(0)), right(e, prefix.getBody()->getArgument(1));
  yield->setOperand(
      0, surrogate(e, extreme->getResult(0), left.unless(beats(extreme, right, left), right)));
}

/// The neutral value is on the left of everything, so it stands for a first element that it equals.
static void standForFirst(Emitter &e, PrefixOp prefix) {
  Value neutral = prefix.getNeutral()[0];
  APFloat constant(0.0);
  if (prefix.getExclusive() ||
      (matchPattern(neutral, m_ConstantFloat(&constant)) && !constant.isFinite()))
    return;
  Value inputs = arraysOf(e, prefix.getParentOp(), prefix.getInputs())[0];
  Real start(e, neutral), first(e, elementOr(e, inputs, e.index(0), 0));
  prefix.getNeutralMutable().assign(surrogate(e, start, start.unless(first.eq(start), first)));
}

static void separate(Emitter &e, PrefixOp prefix) {
  FusedOp loop = prefix.getParentOp();
  Values inputs = arraysOf(e, loop, prefix.getInputs());
  Values arrays = scanOver(
      e, loop.getSizes()[0], prefix.getNeutral(), prefix.getExclusive(),
      [&](Scalar i) { return rowsAt(e, inputs, i); },
      std::bind_front(combine, std::ref(e), prefix));
  Emitter inside(prefix);
  replace(prefix, rowsAt(inside, arrays, prefix.getIndex()));
}

namespace {

/// The places and the values of an emit, as arrays, from which it is made anew.
class Writes {
public:
  Writes(Emitter &e, EmitOp emit)
      : e(e), emit(emit), space(emit.getParentOp().getSizes()), into(emit.getInto()),
        bins(sizesOf(e, into[0])), places(arraysOf(e, emit.getParentOp(), emit.getAt())),
        inputs(arraysOf(e, emit.getParentOp(), emit.getInputs())) {}

  /// The last write to a place wins, as often as the loop is repeated.
  Values elect() {
    Value nobody = emptyArray(e, winnersType(), bins);
    Value cleared = forEach([&](const Values &point, const Values &place) {
      return e
          .make<EmitOp>(nobody.getType(), point, nobody, place, e.index(-1), ValueRange(), false)
          .getResult(0);
    });
    Value winners = forEach([&](const Values &point, const Values &place) {
      return emitInto(e, point, cleared, place, positionOf(e, point, space), -1,
                      [&](Values a, Values b) { return Values{e(a[0]).max(b[0])}; });
    });
    return {forEach([&](const Values &point, Values place) {
      Scalar winner = e(elementOr(e, winners, place, -1));
      place[0] = e.select(winner.eq(positionOf(e, point, space)), place[0], -1);
      return emitUnique(e, point, into[0], place, elementAt(e, inputs[0], point));
    })};
  }

  /// What a bin starts with counts as having the lowest index.
  Values followWinners() {
    Value best = copy(), nobody = filled(e, winnersType(), bins, INT64_MAX);
    Value winners = forEach([&](const Values &point, Values place) {
      Value ties = areSame(e, elementAt(e, inputs[0], point), elementOr(e, best, place, 0));
      place[0] = e.select(ties, place[0], -1);
      return emitInto(e, point, nobody, place, positionOf(e, point, space), INT64_MAX,
                      std::bind_front(lowest, std::ref(e)));
    });
    return {tabulate(e, best.getType(), bins, [&](const Values &bin) {
      Value value = elementAt(e, best, bin), start = elementAt(e, into[0], bin);
      Scalar winner = e(elementAt(e, winners, bin)), isKept = areSame(e, start, value);
      Values twin = e.choose(
          isKept | winner.eq(INT64_MAX), [&] { return Values{start}; },
          [&] { return Values{elementAt(e, inputs[0], delinearize(e, winner, space))}; });
      return surrogate(e, value, twin[0]);
    })};
  }

  Values scanByBin() {
    Value count = e.product(space);
    auto pointOf = [&](Value number) { return delinearize(e, e(number), space); };
    Values unsorted = emitLoop(e, count, [&](const Values &at) {
      Values place = rowsAt(e, places, pointOf(at[0]));
      Value inside = isInside(e, place, bins);
      return Values{e.select(inside, positionOf(e, place, bins), -1), at[0]};
    });
    auto sort = e.make<SortOp>(ValueRange(unsorted).getTypes(), unsorted, false, false);
    Value keys = sort.getResult(0), order = sort.getResult(1);
    auto differs = [&](Scalar i, int64_t step) {
      Scalar own = e(elementAt(e, keys, i));
      return own.ne(elementOr(e, keys, i + step, -2));
    };

    Values scanned = scanOver(
        e, count, concatenate(Values{e.constant(0, e.getI1Type())}, emit.getNeutral()), false,
        [&](Scalar i) {
          Values starts = {differs(i, -1)};
          return concatenate(starts, rowsAt(e, inputs, pointOf(elementAt(e, order, i))));
        },
        [&](const Values &left, const Values &right) {
          Values starts = {e(left[0]) | right[0]}, own = ValueRange(right).drop_front();
          return concatenate(
              starts, e.choose(
                          right[0], [&] { return own; },
                          [&] { return combine(e, emit, ValueRange(left).drop_front(), own); }));
        });

    auto endsBin = [&](Scalar i) {
      Scalar isLast = differs(i, 1);
      return isLast & (e(elementAt(e, keys, i)) >= 0);
    };
    auto placeOf = [&](Scalar i) { return rowsAt(e, places, pointOf(elementAt(e, order, i))); };
    Values totals = emitLoop(e, count, [&](const Values &at) {
      Values own = rowsAt(e, ValueRange(scanned).drop_front(), at);
      return e.choose(
          endsBin(e(at[0])),
          [&] { return combine(e, emit, rowsAt(e, into, placeOf(e(at[0]))), own); },
          [&] { return own; });
    });
    return emitLoop(e, count, [&](const Values &at) {
      Values place = placeOf(e(at[0]));
      place[0] = e.select(endsBin(e(at[0])), place[0], -1);
      return concatenate(e.make<EmitOp>(ValueRange(into).getTypes(), at, into, place,
                                        rowsAt(e, totals, at), ValueRange(), true)
                             .getResults());
    });
  }

  /// The rule for a hist of products divides, so it needs every bin to be an ordinary number.
  Values multiplyIfOrdinary() {
    Value products = copy();
    Value odd = sumOver(e, e.product(bins), [&](Scalar bin) {
      Real product(e, elementAt(e, products, delinearize(e, bin, bins)));
      return (~isOrdinary(product)).unsignedTo(e.getIndexType());
    });
    return e.choose(e(odd).eq(0), [&] { return Values{copy()}; }, [&] { return scanByBin(); });
  }

private:
  Type winnersType() { return stacked(e.getIndexType(), bins.size()); }

  Value forEach(function_ref<Value(Values, Values)> write) {
    return emitLoop(e, space, [&](const Values &point) {
      return Values{write(point, rowsAt(e, places, point))};
    })[0];
  }

  /// The emit as it is, which must have one array.
  Value copy() {
    return forEach([&](const Values &point, const Values &place) {
      Value input = elementAt(e, inputs[0], point);
      auto same =
          e.make<EmitOp>(into[0].getType(), point, into, place, input, emit.getNeutral(), false);
      fillOperator(e, same, input.getType(), std::bind_front(combine, std::ref(e), emit));
      return same.getResult(0);
    });
  }

  Emitter &e;
  EmitOp emit;
  Values space, into, bins, places, inputs;
};

} // namespace

static void gatherInOrder(Emitter &e, SortOp sort) {
  Value count = commonLength(e, sort.getInputs());
  Values keys = {sort.getInputs()[0], emitLoop(e, count, [](const Values &at) { return at; })[0]};
  Value order =
      e.make<SortOp>(ValueRange(keys).getTypes(), keys, sort.getDescending(), sort.getIsUnsigned())
          .getResult(1);
  replace(sort, llvm::map_to_vector(sort.getInputs(),
                                    [&](Value input) { return reorder(e, input, order); }));
}

/// Chooses among `count` bodies of a switch from `first`, the default being the last of all.
static Values branchAmong(Emitter &e, scf::IndexSwitchOp choice, unsigned first, unsigned count) {
  if (count == 1)
    return moveBody(
        e, first < choice.getNumCases() ? choice.getCaseBlock(first) : choice.getDefaultBlock(),
        {});
  unsigned half = count / 2;
  Scalar isAmongFirst = e.constant(0, e.getI1Type());
  for (int64_t value : choice.getCases().slice(first, half))
    isAmongFirst = isAmongFirst | e(choice.getArg()).eq(value);
  return e.choose(
      isAmongFirst, [&] { return branchAmong(e, choice, first, half); },
      [&] { return branchAmong(e, choice, first + half, count - half); });
}

static void countFirst(scf::WhileOp loop) {
  Emitter e(loop);
  Block &before = *loop.getBeforeBody(), &after = *loop.getAfterBody();
  Value none = e.index(0);
  auto counting = e.make<scf::WhileOp>(loop.getResultTypes(), loop.getInits());
  IRMapping mapping;
  loop.getBefore().cloneInto(&counting.getBefore(), mapping);
  loop.getAfter().cloneInto(&counting.getAfter(), mapping);
  for (Block *block : {counting.getBeforeBody(), counting.getAfterBody()}) {
    Operation *end = block->getTerminator();
    Emitter inside(end);
    Scalar trips = inside(block->addArgument(e.getIndexType(), e.getLoc()));
    end->insertOperands(end->getNumOperands(), isa<scf::YieldOp>(end) ? trips + 1 : trips);
  }
  Value trips = extend(counting, e.getIndexType(), none)->getResults().back();

  auto test = [&](ValueRange state) {
    return concatenate(llvm::drop_begin(e.inlineBlock(before, state)));
  };
  Values last = e.loop(0, trips, 1, loop.getInits(), [&](Scalar, const Values &state) {
    return e.inlineBlock(after, test(state));
  });
  replace(loop, test(last));
}

bool sarek::countTrips(Operation *root, const Activity &activity) {
  SmallVector<scf::WhileOp> loops = loopsToReverse<scf::WhileOp>(root, activity);
  llvm::for_each(loops, countFirst);
  return !loops.empty();
}

void sarek::normalize(Operation *root, const Activity &activity, bool isReverse) {
  SmallVector<std::pair<Operation *, bool>> ops;
  root->walk([&](Operation *op) {
    if (op != root)
      ops.emplace_back(op, activity.hasAnyResultOf(op));
  });
  for (auto [op, isActive] : ops) {
    bool isCollective = isa<TotalOp, PrefixOp, EmitOp>(op);
    Emitter e(op->getLoc(), isCollective ? op->getParentOp() : op);
    auto emit = dyn_cast<EmitOp>(op);
    // Reverse mode repeats code, and must then find the same winners.
    if (emit && !emit.hasOperator() && !emit.getUnique() && (isActive || isReverse))
      replaceResults(emit, Writes(e, emit).elect());
    if (!isActive)
      continue;

    Operation *sole = isCollective ? soleOperator(op) : nullptr;
    bool isExtreme = sole && isMinOrMax(sole);
    TypeSwitch<Operation *>(op)
        .Case([&](TotalOp total) {
          if (isExtreme)
            followWinner(e, total);
        })
        .Case([&](PrefixOp prefix) {
          if (isExtreme) {
            favourLeft(prefix, sole);
            standForFirst(e, prefix);
          }
          Operation *yield = prefix->getBlock()->getTerminator();
          if (isReverse &&
              llvm::any_of(prefix->getUsers(), [&](Operation *user) { return user != yield; }))
            separate(e, prefix);
        })
        .Case([&](EmitOp) {
          if (isExtreme)
            replaceResults(emit, Writes(e, emit).followWinners());
          else if (isReverse && isa_and_present<arith::MulFOp>(sole))
            replaceResults(emit, Writes(e, emit).multiplyIfOrdinary());
          else if (isReverse && emit.hasOperator() && !isSum(emit))
            replaceResults(emit, Writes(e, emit).scanByBin());
        })
        .Case([&](SortOp sort) { gatherInOrder(e, sort); })
        .Case([&](scf::IndexSwitchOp choice) {
          replace(choice, branchAmong(e, choice, 0, choice.getNumRegions()));
        });
  }
}
