#include "Conversion/NestsToKernels/Contraction.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace sarek;

static constexpr unsigned rowBit = 1, columnBit = 2, depthBit = 4, pairBits = rowBit | columnBit;

using Ops = SmallVector<Operation *>;

/// The one loop in the body of `parent`, if it is a reduction that is alike throughout `top`.
static FusedOp onlyReductionIn(FusedOp parent, FusedOp top) {
  SmallVector<FusedOp> loops = outermostLoopsIn(parent);
  if (loops.size() != 1 || loops.front()->getParentOp() != parent)
    return nullptr;
  FusedOp loop = loops.front();
  if (loop.getSizes().size() != 1 || loop.getNumResults() == 0 ||
      !loop.getOps<PrefixOp>().empty() || !loop.getOps<EmitOp>().empty())
    return nullptr;

  SetVector<Value> alike(llvm::from_range, loop.getSizes());
  for (TotalOp total : loop.getOps<TotalOp>()) {
    if (Cost cost(*total.getBody()); cost.hasLoop || cost.holdsArrays)
      return nullptr;
    alike.insert_range(total.getNeutral());
    for (Operation &op : *total.getBody())
      for (Value used : valuesUsedBy(&op))
        if (isDefinedOutside(used, total))
          alike.insert(used);
  }
  bool fits = llvm::all_of(alike, [&](Value value) { return isDefinedOutside(value, top); }) &&
              llvm::none_of(*parent.getBody(),
                            [&](Operation &op) { return &op != loop && costOf(&op).holdsArrays; });
  return fits ? loop : nullptr;
}

static Ops opsExceptTotals(FusedOp loop) {
  Ops ops = opsBefore(loop.getBody()->getTerminator());
  llvm::erase_if(ops, llvm::IsaPred<TotalOp>);
  return ops;
}

static Values contributionsIn(FusedOp loop) {
  Values all;
  for (TotalOp total : loop.getOps<TotalOp>())
    llvm::append_range(all, total.getInputs());
  return all;
}

std::optional<Contraction> Contraction::match(FusedOp loop) {
  FusedOp pairs = loop, inner = onlyReductionIn(loop, loop);
  if (inner && !outermostLoopsIn(inner).empty())
    inner = onlyReductionIn(pairs = inner, loop);
  if (!inner || !isMap(loop) || Cost(*inner.getBody()).holdsArrays ||
      (pairs == loop && loop.getSizes().size() < 2))
    return std::nullopt;
  Contraction contraction(loop, pairs, inner);
  if (!contraction.separate())
    return std::nullopt;
  return contraction;
}

Contraction::Contraction(FusedOp loop, FusedOp pairs, FusedOp inner)
    : batchSizes(loop.getSizes()), reduction(inner), loop(loop), pairs(pairs), inner(inner),
      indices(concatenate(loop.getIndices())) {
  if (pairs != loop) {
    fold.emplace(pairs);
    batchSizes.push_back(fold->size);
    indices.push_back(pairs.getIndices().front());
  }
  indices.push_back(inner.getIndices().front());
  operands[Column].size = batchSizes.pop_back_val();
  operands[Row].size = batchSizes.pop_back_val();

  for (TotalOp total : inner.getOps<TotalOp>()) {
    arithmetic += Cost(*total.getBody()).arithmetic;
    total.getBody()->walk([&](Operation *op) {
      auto type =
          op->getNumResults() == 1 ? dyn_cast<FloatType>(op->getResult(0).getType()) : nullptr;
      if (!type || isa<arith::SelectOp, arith::MinNumFOp, arith::MaxNumFOp, arith::MinimumFOp,
                       arith::MaximumFOp>(op))
        return;
      unsigned bits = type.getFPMantissaWidth();
      significandBits = rounds ? std::min(significandBits, bits) : bits;
      rounds = true;
      if (type.getWidth() < 32)
        blockDepth = 64;
    });
  }
}

/// Splits the way to a contribution into the two operands and the term, if tiles can hold them.
bool Contraction::separate() {
  constexpr unsigned mostBytes = 24, mostArithmetic = 256;
  Variation variation(loop, ValueRange(indices).take_back(3));
  auto isOfPair = [&](Operation *op) { return (variation.of(op) & pairBits) == pairBits; };
  auto isInInner = [&](Operation *op) { return op->getParentOp() == inner; };

  Ops ofRow = fold ? opsBefore(pairs) : Ops(), path = ofRow;
  path.append(opsBefore(inner));
  path.append(opsExceptTotals(inner));
  Slice whole(path, contributionsIn(inner), [&](Operation *op) {
    return mayFail(op) || (isInInner(op) && !isMemoryEffectFree(op));
  });

  auto isFixed = [&](Operation *op) { return (variation.of(op) & depthBit) == 0; };
  Ops perTerm = llvm::filter_to_vector(whole.ops, isOfPair);
  bool readsOfPair =
      llvm::any_of(perTerm, [&](Operation *op) { return isFixed(op) && costOf(op).reads > 0; });
  if (readsOfPair)
    llvm::erase_if(perTerm, isFixed);
  term = Slice(perTerm, whole.results, mayFail);
  Cost cost = term.cost();
  arithmetic += cost.arithmetic;
  if (!whole.isRepeatable() || cost.reads > 0 || cost.hasLoop || arithmetic > mostArithmetic)
    return false;

  SetVector<Value> used(llvm::from_range, term.results);
  for (Operation *op : term.ops)
    used.insert_range(valuesUsedBy(op));
  if (readsOfPair)
    ofPair = Slice::guarded(whole.ops,
                            llvm::filter_to_vector<6>(
                                used, [&](Value value) { return variation.of(value) == pairBits; }),
                            [&](Operation *op) { return mayFail(op) && isFixed(op); });
  for (Side side : {Row, Column}) {
    unsigned own = side == Row ? rowBit : columnBit, other = pairBits ^ own;
    // What varies with neither goes with the rows.
    Values values = llvm::filter_to_vector<6>(used, [&](Value value) {
      unsigned varies = variation.of(value) & pairBits;
      return !isDefinedOutside(value, loop) && (varies == own || (varies == 0 && side == Row));
    });
    if (llvm::none_of(values, [&](Value value) { return variation.of(value) == (own | depthBit); }))
      return false;
    Operand &operand = operands[side];
    operand.slice = Slice::guarded(whole.ops, values, [&](Operation *op) {
      return mayFail(op) && (variation.of(op) & other) == 0;
    });
    operand.isAlongDepth = llvm::any_of(
        operand.slice.ops, [&](Operation *op) { return variation.readsAlong(op, depthBit, own); });
  }

  auto always = [](Operation *) { return true; };
  restOfRow = Slice(opsExceptTotals(loop), {}, always);
  ofRow.append(opsExceptTotals(pairs));
  restOfPair = Slice(ofRow, contributionsIn(pairs),
                     [&](Operation *op) { return op->getParentOp() == pairs || mayFail(op); });
  return operands[Row].slice.bytes() + operands[Column].slice.bytes() <= mostBytes &&
         reduction.combine.bytes() + ofPair.bytes() <= mostBytes;
}

IRMapping Contraction::at(ValueRange batch, Value row, Value column) const {
  IRMapping mapping;
  mapping.map(indices, concatenate(batch, Values{row, column}));
  return mapping;
}

Values Contraction::read(Emitter &e, Side side, ValueRange batch, Value index, Value k) const {
  Value first = e.index(0);
  IRMapping mapping = side == Row ? at(batch, index, first) : at(batch, first, index);
  mapping.map(indices.back(), k);
  return operands[side].slice.emit(e, mapping);
}

Values Contraction::readOfPair(Emitter &e, ValueRange batch, Value row, Value column) const {
  IRMapping mapping = at(batch, row, column);
  mapping.map(indices.back(), e.index(0));
  return ofPair.emit(e, mapping);
}

Values Contraction::accumulate(Emitter &e, ValueRange before, ValueRange row, ValueRange column,
                               ValueRange pair) const {
  IRMapping mapping;
  mapping.map(ofPair.results, pair);
  mapping.map(operands[Row].slice.results, row);
  mapping.map(operands[Column].slice.results, column);
  return reduction.combine(e, before, term.emit(e, mapping));
}

Values Contraction::finishPair(Emitter &e, ValueRange batch, Value row, Value column,
                               ValueRange totals) const {
  IRMapping mapping = at(batch, row, column);
  mapping.map(inner->getResults(), reduction.resultsFrom(totals));
  return restOfPair.emit(e, mapping);
}

void Contraction::finishRow(Emitter &e, ValueRange batch, Value row, ValueRange totals) const {
  IRMapping mapping = at(batch, row, row);
  mapping.map(pairs->getResults(), fold->resultsFrom(totals));
  restOfRow.emit(e, mapping);
}

Scalar Contraction::isAccurate(Emitter &e) const {
  if (!rounds)
    return e.constant(1, e.getI1Type());
  return e(reduction.size) <= blockDepth << (significandBits / 2 + 3);
}

/// The number of parts to aim at, which is one unless a point has the work to pay for a second
/// launch.
static Scalar partsFor(Emitter &e, const Contraction &contraction, Scalar tiles, int64_t wanted) {
  constexpr int64_t leastDepth = 1024, leastFoldedTerms = 4096;
  Scalar depth = e(contraction.reduction.size);
  Scalar pays = contraction.fold
                    ? e(contraction.fold->size) >= e.index(leastFoldedTerms).ceilDiv(depth.max(1))
                    : depth >= leastDepth;
  return e.select(pays, e.index(wanted).floorDiv(tiles.max(1)).max(1), 1);
}

static Values sizesOfPoints(const Contraction &contraction) {
  Values sizes = contraction.batchSizes;
  sizes.push_back(contraction.operands[Contraction::Row].size);
  if (!contraction.fold)
    sizes.push_back(contraction.operands[Contraction::Column].size);
  return sizes;
}

Parts::Parts(Launcher &launcher, const Contraction &contraction, Scalar tiles, int64_t wanted,
             int64_t unit)
    : launcher(launcher), e(launcher.e), contraction(contraction),
      split(contraction.fold ? *contraction.fold : contraction.reduction),
      sizes(sizesOfPoints(contraction)), points(e.product(sizes)),
      stretch(e(split.size).ceilDiv(partsFor(e, contraction, tiles, wanted) * unit) * unit),
      parts(e(split.size).ceilDiv(stretch)),
      partials(launcher.allocate(split.combine.types(), e.select(parts > 1, parts * points, 0))) {}

void Parts::finishWhole(ValueRange point, ValueRange totals) const {
  if (contraction.fold)
    contraction.finishRow(e, point.drop_back(), point.back(), totals);
  else
    contraction.finishPair(e, point.drop_back(2), point.drop_back().back(), point.back(), totals);
}

void Parts::finish(Scalar part, ValueRange point, ValueRange totals) const {
  auto store = [&] { e.storeEach(totals, partials, part * points + positionOf(e, point, sizes)); };
  e.when(parts > 1, store, [&] { finishWhole(point, totals); });
}

void Parts::join() const {
  launcher.as(contraction.fold ? "a thread or vector lane joins the parts of each row"
                               : "a thread or vector lane joins the parts of each pair");
  e.when(parts > 1, [&] {
    launcher.range(Values{points}, [&] {
      Scalar point = e.fold<GlobalIdOp>(Axis::X);
      Values totals = foldParts(e, split.combine, parts, [&](Scalar part) {
        return e.loadEach(partials, part * points + point);
      });
      finishWhole(delinearize(e, point, sizes), totals);
    });
  });
}
