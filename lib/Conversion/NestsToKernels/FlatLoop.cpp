#include "Conversion/NestsToKernels/FlatLoop.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Analysis/Uses.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

FlatLoop::FlatLoop(FusedOp loop, ValueRange destinations)
    : size(loop.getSizes().front()), cost(*loop.getBody()), body(loop.getBody()) {
  Values components;
  for (Operation &op : *body) {
    if (auto prefix = dyn_cast<PrefixOp>(op)) {
      kind = Kind::Scan;
      combine.append(*prefix.getBody(), prefix.getNeutral(), /*commutative=*/false);
      llvm::append_range(contributions, prefix.getInputs());
    } else if (auto total = dyn_cast<TotalOp>(op)) {
      kind = Kind::Reduce;
      combine.append(*total.getBody(), total.getNeutral(), total.getCommutative());
      llvm::append_range(contributions, total.getInputs());
    } else {
      continue;
    }
    collectives.push_back(&op);
    llvm::append_range(components, op.getResults());
  }

  for (auto [yielded, destination] : llvm::zip_equal(loop.getYielded(), destinations)) {
    if (yielded.getDefiningOp<TotalOp>()) {
      totals.emplace_back(llvm::find(components, yielded) - components.begin(), destination);
    } else {
      written.push_back(yielded);
      outputs.push_back(destination);
    }
  }

  findStreams(loop);
  findHalves();
}

/// The fixed value that `position` adds to the index of `loop`, if that is what it is.
static Value distanceFromIndex(Value position, FusedOp loop) {
  auto sum = position.getDefiningOp<arith::AddIOp>();
  if (!sum || !llvm::is_contained(sum->getOperands(), loop.getIndices().front()))
    return nullptr;
  Value other = sum.getLhs() == loop.getIndices().front() ? sum.getRhs() : sum.getLhs();
  return other.getParentBlock() == loop.getBody() ? nullptr : other;
}

// Streams are read ahead of the body, so none may rely on an assertion in it.
void FlatLoop::findStreams(FusedOp loop) {
  SmallVector<Operation *> shiftedLoads;
  std::optional<SizeEqualities> onceAsserted;
  for (Operation &op : *body) {
    if (!onceAsserted && holds<AssertOp>(&op))
      onceAsserted.emplace(loop);
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load || !load.getMemRefType().getLayout().isIdentity() ||
        load.getMemref().getParentBlock() == body || load.getIndices().size() != 1)
      continue;
    if (llvm::equal(load.getIndices(), loop.getIndices())) {
      if (!onceAsserted || onceAsserted->hasSizes(load.getMemref(), size)) {
        streamLoads.push_back(load);
        streams.push_back(load.getMemref());
      }
    } else if (Value distance = distanceFromIndex(load.getIndices().front(), loop);
               distance && !onceAsserted && scalarBytes(load.getType()) < 4) {
      shiftedLoads.push_back(load);
      shiftedStreams.emplace_back(load.getMemref(), distance);
    }
  }
  streamLoads.append(shiftedLoads);
}

void FlatLoop::findHalves() {
  // A read may be safe only because of an assertion before it, so those come as early as they can.
  DenseSet<Operation *> early(streamLoads.begin(), streamLoads.end()), late, afterCollectives;
  for (Operation *collective : collectives) {
    afterCollectives.insert(collective);
    afterCollectives.insert_range(opsDependingOn(collective));
  }
  Values neededEarly = contributions;
  for (Operation *load : streamLoads)
    llvm::append_range(neededEarly, load->getOperands());
  for (Operation &op : *body)
    if (holds<AssertOp>(&op) && !afterCollectives.contains(&op)) {
      early.insert(&op);
      llvm::append_range(neededEarly, valuesUsedBy(&op));
    }
  early.insert_range(opsNeededFor(neededEarly, body));

  // Walking backwards, each op is seen after all of its users.
  SetVector<Value> neededLate(written.begin(), written.end());
  for (Operation &op : llvm::reverse(body->without_terminator())) {
    if (llvm::is_contained(collectives, &op))
      continue;
    // Only scalars can be carried, so what gives anything else is done again.
    bool givesArray = llvm::any_of(op.getResults(), [&](Value result) {
      return neededLate.contains(result) && !isScalar(result.getType());
    });
    if (!early.contains(&op) || givesArray) {
      late.insert(&op);
      neededLate.insert_range(valuesUsedBy(&op));
    }
  }

  for (Operation &op : body->without_terminator()) {
    if (early.contains(&op))
      firstHalf.push_back(&op);
    if (late.contains(&op))
      secondHalf.push_back(&op);
  }
  for (Value value : neededLate)
    if (early.contains(value.getDefiningOp()) && !late.contains(value.getDefiningOp()))
      carried.push_back(value);
}

static Values lookUp(const IRMapping &mapping, ArrayRef<Value> values) {
  return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

FlatLoop::Begun FlatLoop::begin(Emitter &e, Value index, ValueRange streamed) const {
  IRMapping mapping;
  mapping.map(body->getArgument(0), index);
  for (auto [load, value] : llvm::zip(streamLoads, streamed))
    mapping.map(load->getResult(0), value);
  for (Operation *op : firstHalf)
    if (!llvm::is_contained(ArrayRef(streamLoads).take_front(streamed.size()), op))
      e.clone(*op, mapping);
  return {lookUp(mapping, contributions), lookUp(mapping, carried)};
}

FlatLoop::Begun FlatLoop::beginIfInside(Emitter &e, Value index) const {
  Values all = e.choose(
      e(index) < size,
      [&] {
        Begun point = begin(e, index);
        return concatenate(point.contribution, point.carried);
      },
      [&] { return concatenate(combine.neutral(), e.zeros(carriedTypes())); });
  auto *split = all.begin() + combine.neutral().size();
  return {{all.begin(), split}, {split, all.end()}};
}

SmallVector<FlatLoop::Begun> FlatLoop::beginTogether(Emitter &e, ValueRange indices,
                                                     SmallVector<IRMapping, 0> mappings) const {
  mappings.resize(indices.size());
  for (auto [mapping, index] : llvm::zip(mappings, indices))
    mapping.map(body->getArgument(0), index);
  for (Operation *op : firstHalf)
    for (IRMapping &mapping : mappings)
      e.clone(*op, mapping);
  return llvm::map_to_vector(mappings, [&](const IRMapping &mapping) {
    return Begun{lookUp(mapping, contributions), lookUp(mapping, carried)};
  });
}

Values FlatLoop::finish(Emitter &e, Value index, ValueRange carriedValues, ValueRange inclusive,
                        ValueRange exclusive) const {
  IRMapping mapping;
  mapping.map(body->getArgument(0), index);
  mapping.map(carried, carriedValues);
  unsigned first = 0;
  for (Operation *collective : collectives)
    if (auto prefix = dyn_cast<PrefixOp>(collective)) {
      ValueRange values = prefix.getExclusive() ? exclusive : inclusive;
      mapping.map(prefix.getResults(), values.drop_front(first));
      first += prefix.getNumResults();
    }
  for (Operation *op : secondHalf)
    e.clone(*op, mapping);
  return lookUp(mapping, written);
}

Values FlatLoop::resultsFrom(ValueRange components) const {
  return llvm::map_to_vector(totals, [&](auto total) { return components[total.first]; });
}

void FlatLoop::storeTotals(Emitter &e, ValueRange values) const {
  for (auto [component, destination] : totals)
    e.store(values[component], destination, 0);
}
