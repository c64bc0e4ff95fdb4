#include "Conversion/NestsToKernels/Sequential.h"

#include "Dialect/Builder/Lists.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

namespace {

/// The part of a buffer at some leading indices.
struct Place {
  Place within(ValueRange indices) const { return {buffer, concatenate(outer, indices)}; }

  Value buffer;
  Values outer;
};

using Places = DenseMap<Value, Place>;

} // namespace

Value sarek::allocateFor(Emitter &e, Value array) {
  auto type = cast<MemRefType>(array.getType());
  Values dynamicSizes;
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension)
    if (type.isDynamicDim(dimension))
      dynamicSizes.push_back(tracedSize(e, array, dimension));
  return e.make<AllocOp>(type, dynamicSizes);
}

static void copyRow(Emitter &e, Value row, const Place &place) {
  emitFused(e, e.dims(row), {}, [&](const Values &at) {
    e.make<memref::StoreOp>(e.make<memref::LoadOp>(row, at), place.buffer, place.within(at).outer);
    return Values();
  });
}

SmallVector<FusedOp> sarek::outermostLoopsIn(Operation *op) {
  SmallVector<FusedOp> loops;
  op->walk<WalkOrder::PreOrder>([&](FusedOp loop) {
    if (loop == op)
      return WalkResult::advance();
    loops.push_back(loop);
    return WalkResult::skip();
  });
  return loops;
}

/// `places` says where the results that were only yielded belong.
static FusedOp storeInto(FusedOp loop, Places &places) {
  Operation *yield = loop.getBody()->getTerminator();
  Emitter before(loop), inside(yield);
  BitVector stored(loop.getNumResults());
  DenseSet<Operation *> lists;
  for (OpResult result : loop.getResults()) {
    if (loop.isTotal(result.getResultNumber()))
      continue;
    stored.set(result.getResultNumber());
    Place place = places.lookup(result);
    places.erase(result);
    if (!place.buffer) {
      place.buffer = allocateFor(before, result);
      result.replaceAllUsesWith(place.buffer);
    }
    place = place.within(loop.getIndices());

    Value value = yield->getOperand(result.getResultNumber());
    auto inner = value.getDefiningOp<FusedOp>();
    if (!isa<MemRefType>(value.getType())) {
      inside.make<memref::StoreOp>(value, place.buffer, place.outer);
    } else if (Values elements = listedElements(value); !elements.empty()) {
      lists.insert(inner);
      for (auto [number, element] : llvm::enumerate(elements))
        inside.make<memref::StoreOp>(element, place.buffer,
                                     place.within(Values{inside.index(number)}).outer);
    } else if (inner && inner->getParentOp() == loop && value.hasOneUse() &&
               !inner.isTotal(cast<OpResult>(value).getResultNumber())) {
      places[value] = place;
    } else {
      copyRow(inside, value, place);
    }
  }
  yield->eraseOperands(stored);
  auto isNeeded = [&](Value row) { return !row.use_empty() || places.contains(row); };
  for (FusedOp inner : outermostLoopsIn(loop))
    if (lists.contains(inner) && llvm::none_of(inner.getResults(), isNeeded))
      inner.erase();
    else
      storeInto(inner, places);
  return cast<FusedOp>(IRRewriter(loop).eraseOpResults(loop, stored));
}

FusedOp sarek::storeResults(FusedOp loop, ValueRange destinations) {
  Places places;
  for (auto [result, destination] : llvm::zip(loop.getResults(), destinations))
    places[result] = {destination};
  return storeInto(loop, places);
}

Values sarek::foldInBlocks(Emitter &e, Scalar from, Scalar to, int64_t step, ValueRange neutral,
                           function_ref<Values(const Values &, const Values &)> combine,
                           function_ref<Values(Scalar, const Values &)> body) {
  constexpr int64_t blockSteps = 64;
  std::function<Values(Scalar, Scalar, int64_t)> fold = [&](Scalar first, Scalar end,
                                                            int64_t stride) {
    return e.loop(first, end, stride, neutral, [&](Scalar i, const Values &before) {
      return stride == step ? body(i, before)
                            : combine(before, fold(i, (i + stride).min(end), stride / blockSteps));
    });
  };
  std::optional<int64_t> end = getConstantIntValue(to);
  bool rounds = llvm::any_of(neutral.getTypes(),
                             [](Type type) { return isa<FloatType>(getElementTypeOrSelf(type)); });
  bool isShort = end && *end <= step * blockSteps;
  return fold(from, to, rounds && !isShort ? step * blockSteps * blockSteps : step);
}

Values sarek::foldParts(Emitter &e, const Operator &combine, Scalar parts,
                        function_ref<Values(Scalar)> totalOf) {
  auto pair = [&](const Values &left, const Values &right) { return combine(e, left, right); };
  return foldInBlocks(
      e, e.index(0), parts, 1, combine.neutral(), pair,
      [&](Scalar part, const Values &before) { return pair(before, totalOf(part)); });
}

static void emitOne(Emitter &e, EmitOp emit, IRMapping &mapping) {
  auto mapped = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
  };
  // By now these are memrefs, which the op's own accessors would refuse.
  Values into = mapped(emit.getODSOperands(1)), at = mapped(emit.getAt());
  Values values = mapped(emit.getInputs());
  Scalar inside = e.constant(1, e.getI1Type());
  for (auto [index, size] : llvm::zip(at, e.dims(into.front())))
    inside = inside & e(index).isBelow(size);
  e.when(inside, [&] {
    if (emit.hasOperator()) {
      Values old;
      for (Value buffer : into)
        old.push_back(e.make<memref::LoadOp>(buffer, at));
      values = e.inlineBlock(emit.getRegion().front(), concatenate(old, values));
    }
    for (auto [value, buffer] : llvm::zip(values, into))
      e.make<memref::StoreOp>(value, buffer, at);
  });
}

/// Runs one point. `state` has what each prefix and total has come to so far, and is updated.
static Values runPoint(Emitter &e, FusedOp loop, ValueRange indices, ValueRange state) {
  IRMapping mapping;
  mapping.map(loop.getIndices(), indices);
  Values next;
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (auto emit = dyn_cast<EmitOp>(op)) {
      emitOne(e, emit, mapping);
      continue;
    }
    if (!isa<PrefixOp, TotalOp>(op)) {
      e.clone(op, mapping);
      continue;
    }
    Values before = state.slice(next.size(), op.getNumResults()), arguments = before;
    for (Value input : op.getOperands().slice(1, op.getNumResults()))
      arguments.push_back(mapping.lookupOrDefault(input));
    Values after = e.inlineBlock(op.getRegion(0).front(), arguments);
    auto prefix = dyn_cast<PrefixOp>(op);
    mapping.map(op.getResults(), prefix && prefix.getExclusive() ? before : after);
    next.append(after);
  }
  return next;
}

void sarek::runInSequence(FusedOp loop) {
  runInnerLoopsInSequence(loop);

  Operator combine;
  IRMapping finals;
  Values components;
  for (Operation &op : *loop.getBody()) {
    if (isa<PrefixOp, TotalOp>(op)) {
      combine.append(op.getRegion(0).front(), op.getOperands().take_back(op.getNumResults()),
                     false);
      llvm::append_range(components, op.getResults());
    } else if (auto emit = dyn_cast<EmitOp>(op)) {
      finals.map(op.getResults(), emit.getODSOperands(1));
    }
  }

  Emitter e(loop);
  Values indices;
  std::function<Values(const Values &)> nest = [&](const Values &state) -> Values {
    if (indices.size() == loop.getSizes().size())
      return runPoint(e, loop, indices, state);
    auto step = [&](Scalar i, const Values &before) {
      indices.push_back(i);
      Values after = nest(before);
      indices.pop_back();
      return after;
    };
    Scalar size = e(loop.getSizes()[indices.size()]);
    if (!loop.getOps<PrefixOp>().empty())
      return e.loop(0, size, 1, state, step);
    return foldInBlocks(
        e, e.index(0), size, 1, state,
        [&](const Values &left, const Values &right) { return combine(e, left, right); }, step);
  };
  finals.map(components, nest(combine.neutral()));
  for (auto [result, yielded] : llvm::zip(loop.getResults(), loop.getYielded()))
    result.replaceAllUsesWith(finals.lookup(yielded));
  loop.erase();
}

void sarek::runInnerLoopsInSequence(Operation *op) {
  for (FusedOp inner : outermostLoopsIn(op))
    runInSequence(inner);
}
