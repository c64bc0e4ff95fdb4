#include "Conversion/ArraysToNests/MovesToNests.h"

#include "Conversion/ArraysToNests/CombineRows.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Views.h"
#include "Dialect/IR/Body.h"
#include "Dialect/IR/Marks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static bool hasRows(Value array) { return cast<ShapedType>(array.getType()).getRank() > 1; }

static EmitOp emitWrite(Emitter &e, ValueRange point, ValueRange into, ValueRange at,
                        ValueRange values, bool isUnique, ValueRange neutral = {}) {
  return e.make<EmitOp>(into.getTypes(), point, into, at, values, neutral, isUnique);
}

/// The sum of `count` over the points before this one.
static Scalar countBefore(Emitter &e, Value index, Value count) {
  Type type = count.getType();
  Value zero = Emitter(index.getParentBlock()->getParentOp()).index(0);
  auto prefix = e.make<PrefixOp>(type, index, count, zero, /*exclusive=*/true);
  prefix->setAttr(countsKeptName, e.getUnitAttr());
  OpBuilder::InsertionGuard guard(e);
  Block *sum = e.createBlock(&prefix.getRegion(), {}, {type, type}, {e.getLoc(), e.getLoc()});
  e.make<YieldOp>(e(sum->getArgument(0)) + sum->getArgument(1));
  return e(prefix.getResult(0));
}

/// Scalars are written as they are found. Of rows, the numbers are written, and read afterwards.
Values sarek::lowerMove(Emitter &e, FilterOp filter) {
  ValueRange inputs = filter.getInputs();
  Scalar length = e(commonLength(e, inputs));
  // Fusion joins this loop to the next, unless it has loops of its own.
  Value flags = tabulate(e, RankedTensorType::get(ShapedType::kDynamic, e.getI1Type()), length,
                         [&](const Values &index) {
                           return moveBody(e, *filter.getBody(), rowsAt(e, inputs, index)).front();
                         });
  Values into;
  for (Value input : inputs) {
    Type element = hasRows(input) ? e.getIndexType() : getElementTypeOrSelf(input);
    into.push_back(emptyArray(e, RankedTensorType::get(ShapedType::kDynamic, element), length));
  }
  Value none = tabulate(e, RankedTensorType::get(1, e.getIndexType()), e.index(1),
                        [&](const Values &) { return e.index(0); });
  Values arrays = concatenate(into, Values{none});

  FusedOp loop = emitFused(e, length, ValueRange(arrays).getTypes(), [&](const Values &point) {
    Scalar index = e(point.front());
    Values written;
    for (Value input : inputs)
      written.push_back(hasRows(input) ? index : elementAt(e, input, index));
    Value keep = elementAt(e, flags, index);
    Scalar count = e(keep).unsignedTo(e.getIndexType()), before = countBefore(e, index, count);
    EmitOp kept = emitWrite(e, point, into, e.select(keep, before, -1), written, true);
    EmitOp total = emitWrite(e, point, none, index - (length - 1), before + count, true);
    return concatenate(kept.getResults(), total.getResults());
  });

  Value count = elementAt(e, loop.getResults().back(), e.index(0));
  Values results;
  for (auto [input, found, type] : llvm::zip(inputs, loop.getResults(), filter.getResultTypes())) {
    Values sizes = e.dims(input);
    sizes.front() = count;
    results.push_back(tabulate(e, type, sizes, [&](Values at) {
      at.front() = elementAt(e, found, at.front());
      return hasRows(input) ? elementAt(e, input, at) : at.front();
    }));
  }
  return results;
}

namespace {

/// What a `scatter` or a `hist` writes, and where.
struct Writes {
  /// Emits the checks of their sizes.
  template <typename WritingOp>
  Writes(Emitter &e, WritingOp op)
      : e(e), into(op.getInto()), at(op.getAt()), inputs(op.getInputs()),
        length(commonLength(e, concatenate(at, inputs))), bins(e.dims(into.front())) {
    bins.truncate(at.size());
    for (auto [array, input] : llvm::zip(into, inputs)) {
      for (auto [first, own] : llvm::zip(bins, e.dims(array)))
        if (array != into.front())
          assertSameLength(e, first, own);
      // An array with no rows may not know how long they would be.
      for (auto [dimension, size] : llvm::enumerate(rowSizes(array)))
        assertSameLength(e, e.select(e(length).eq(0), size, e.dim(input, dimension + 1)), size);
    }
  }

  Values rowSizes(Value array) const {
    return concatenate(llvm::drop_begin(e.dims(array), at.size()));
  }

  Values placeOf(Value point) const {
    Values place;
    for (Value indices : at)
      place.push_back(e(elementAt(e, indices, point)).signedTo(e.getIndexType()));
    return place;
  }

  /// A loop over the elements of `count` inputs from `first`, whose rows have one shape. `write`
  /// takes a point, its place and its values.
  ValueRange forEach(size_t first, size_t count,
                     function_ref<EmitOp(Values, Values, Values)> write) const {
    return emitFused(e, concatenate(Values{length}, rowSizes(into[first])),
                     into.slice(first, count).getTypes(),
                     [&](const Values &point) {
                       Values place = concatenate(placeOf(point.front()), llvm::drop_begin(point));
                       Values values;
                       for (Value input : inputs.slice(first, count))
                         values.push_back(elementAt(e, input, point));
                       return concatenate(write(point, place, values).getResults());
                     })
        .getResults();
  }

  Emitter &e;
  ValueRange into, at, inputs;
  Value length;
  /// The sizes of the dimensions that are indexed.
  Values bins;
};

} // namespace

/// For each place that is written, one of the points that write it. No other place is touched, so
/// a few writes to a large array stay cheap.
static Value electWinners(Emitter &e, const Writes &writes) {
  auto type = cast<RankedTensorType>(writes.into.front().getType());
  type = type.clone(type.getShape().take_front(writes.bins.size()), e.getIndexType());
  Value nobody = emptyArray(e, type, writes.bins);
  auto stand = [&](const Values &point) {
    return concatenate(
        emitWrite(e, point, nobody, writes.placeOf(point.front()), point, false).getResults());
  };
  return emitFused(e, writes.length, type, stand).getResult(0);
}

Values sarek::lowerMove(Emitter &e, ScatterOp scatter) {
  Writes writes(e, scatter);
  ValueRange into = writes.into;
  if (into.size() == 1 && !hasRows(writes.inputs.front()))
    return writes.forEach(0, 1, [&](const Values &point, const Values &place, const Values &value) {
      return emitWrite(e, point, into, place, value, false);
    });

  Value winners = electWinners(e, writes);
  auto placeIfWon = [&](Value point, Values place) {
    ValueRange bin = ValueRange(place).take_front(writes.bins.size());
    Values winner = e.choose(
        isInside(e, bin, writes.bins), [&] { return Values{elementAt(e, winners, bin)}; },
        [&] { return Values{e.index(-1)}; });
    place.front() = e.select(e(winner.front()).eq(point), place.front(), -1);
    return place;
  };
  size_t together = llvm::any_of(writes.inputs, hasRows) ? 1 : into.size();
  Values results;
  for (size_t first = 0; first < into.size(); first += together)
    llvm::append_range(
        results,
        writes.forEach(first, together,
                       [&](const Values &point, const Values &place, const Values &values) {
                         return emitWrite(e, point, into.slice(first, together),
                                          placeIfWon(point.front(), place), values, true);
                       }));
  return results;
}

/// Combines one value after another, which suits any operator.
static Values combineInTurn(Emitter &e, HistOp hist, const Writes &writes) {
  auto combineInto = [&](const Values &arrays, Value point, const Values &place) {
    Values combined = moveBody(
        e, *hist.getBody(), concatenate(rowsAt(e, arrays, place), rowsAt(e, writes.inputs, point)));
    Values updated;
    for (auto [array, value] : llvm::zip(arrays, combined)) {
      Values sizes = writes.rowSizes(array);
      if (sizes.empty()) {
        updated.push_back(e.make<tensor::InsertOp>(value, array, place));
        continue;
      }
      for (auto [has, wanted] : llvm::zip(e.dims(value), sizes))
        assertSameLength(e, has, wanted);
      updated.push_back(overwrite(e, value, array, sizes, true,
                                  [&](const Values &at) { return concatenate(place, at); }));
    }
    return updated;
  };
  return e.loop(0, writes.length, 1, writes.into, [&](Scalar point, const Values &arrays) {
    Values place = writes.placeOf(point);
    return e.choose(
        isInside(e, place, writes.bins), [&] { return combineInto(arrays, point, place); },
        [&] { return arrays; });
  });
}

/// An operator has one identity, so if it treats all elements of a row alike, any element of its
/// neutral row will do for all.
static Value neutralElement(Emitter &e, Value row) {
  Values sizes = e.dims(row);
  return e
      .choose(
          e.product(sizes).ne(0),
          [&] { return Values{elementAt(e, row, Values(sizes.size(), e.index(0)))}; },
          [&] { return Values{e.constant(0, getElementTypeOrSelf(row))}; })
      .front();
}

/// The ops of an operator that depend on the arguments of each component, unless components mix.
static std::optional<SmallVector<DenseSet<Operation *>>> opsOfComponents(Block &body) {
  Operation *yield = body.getTerminator();
  unsigned count = yield->getNumOperands();
  SmallVector<DenseSet<Operation *>> ops(count);
  DenseMap<Value, unsigned> componentOf;
  for (BlockArgument argument : body.getArguments())
    componentOf[argument] = argument.getArgNumber() % count;
  for (Operation &op : body.without_terminator()) {
    llvm::SmallDenseSet<unsigned> components;
    for (Value used : valuesUsedBy(&op))
      if (componentOf.contains(used))
        components.insert(componentOf[used]);
    if (components.size() > 1)
      return std::nullopt;
    for (unsigned component : components) {
      ops[component].insert(&op);
      for (Value result : op.getResults())
        componentOf[result] = component;
    }
  }
  for (auto [component, result] : llvm::enumerate(yield->getOperands()))
    if (componentOf.lookup_or(result, component) != component)
      return std::nullopt;
  return ops;
}

/// Makes a hist of each array, if the operator treats them apart, and gives the results, or none.
static Values lowerEachArray(Emitter &e, HistOp hist) {
  Block &body = *hist.getBody();
  auto ops = opsOfComponents(body);
  Values results;
  for (unsigned own = 0, count = hist.getNumResults(); ops && own < count; ++own) {
    Value into = hist.getInto()[own];
    auto alone = e.make<HistOp>(into.getType(), into, hist.getAt(), hist.getInputs()[own],
                                hist.getNeutral()[own]);
    Emitter inside(alone);
    Block *block = inside.createBlock(&alone.getRegion());
    IRMapping mapping;
    for (Value side : {body.getArgument(own), body.getArgument(count + own)})
      mapping.map(side, block->addArgument(side.getType(), side.getLoc()));
    for (Operation &op : body.without_terminator())
      if ((*ops)[own].contains(&op) ||
          llvm::none_of(*ops, [&](const auto &other) { return other.contains(&op); }))
        inside.clone(op, mapping);
    inside.make<YieldOp>(mapping.lookupOrDefault(body.getTerminator()->getOperand(own)));
    results.append(lowerMove(e, alone));
    alone.erase();
  }
  return results;
}

Values sarek::lowerMove(Emitter &e, HistOp hist) {
  Writes writes(e, hist);
  Values neutral = hist.getNeutral();
  FusedOp elementwise;
  if (combinesArrays(hist)) {
    if (Values results = hist.getNumResults() > 1 ? lowerEachArray(e, hist) : Values();
        !results.empty())
      return results;
    if (!(elementwise = tidyOperator(hist)))
      return combineInTurn(e, hist, writes);
    neutral = {neutralElement(e, neutral.front())};
  }
  return writes.forEach(
      0, writes.into.size(), [&](const Values &point, const Values &place, const Values &values) {
        EmitOp emit = emitWrite(e, point, writes.into, place, values, false, neutral);
        if (elementwise)
          emitScalarOperator(e, emit.getRegion(), elementwise);
        else
          emit.getRegion().takeBody(hist.getRegion());
        return emit;
      });
}

/// The rows in a chunk: a small share of the input, yet enough to be worth a launch.
static Scalar chunkLength(Emitter &e, ValueRange inputs, Value length) {
  constexpr int64_t chunks = 64, fewestElements = 1 << 16, mostElements = 1 << 22;
  Scalar row = e.index(1);
  for (Value input : inputs)
    row = row.max(e.product(ValueRange(e.dims(input)).drop_front()));
  Scalar fewest = e.index(fewestElements).floorDiv(row), most = e.index(mostElements).floorDiv(row);
  return e(length).ceilDiv(chunks).max(fewest).min(most).max(1);
}

/// The map that makes `array`, if nothing needs the array stored. A memref may have changed by the
/// time that the stream runs.
static FusedOp unstoredMap(Value array) {
  auto map = array.getDefiningOp<FusedOp>();
  bool isOnlyRead = llvm::all_of(array.getUsers(), [](Operation *user) {
    return isa<tensor::ExtractOp, tensor::DimOp, StreamOp>(user);
  });
  return map && isMap(map) && isOnlyRead && isArray(array.getType()) && !holds<memref::LoadOp>(map)
             ? map
             : nullptr;
}

/// Under a branch, as in a concatenation, a read may be of an array that is shorter than `map`.
static bool isReadAtEveryRow(tensor::ExtractOp read, FusedOp map) {
  for (Operation *around = read->getParentOp(); around != map; around = around->getParentOp())
    if (!isa<FusedOp>(around))
      return false;
  return read.getIndices().front() == map.getIndices().front();
}

/// `count` rows of `array` from `first`. Maps that lead up to it are run for those rows alone, so
/// that no whole array is stored. `chunks` has the arrays that are already cut.
static Value chunkOf(Emitter &e, Value array, Scalar first, Value count,
                     DenseMap<Value, Value> &chunks) {
  if (Value known = chunks.lookup(array))
    return known;
  FusedOp map = unstoredMap(array);
  if (!map)
    return chunks[array] = sliceRows(e, array, first, count);

  IRMapping cut;
  SmallVector<tensor::ExtractOp> reads;
  for (Operation *user : map.getIndices().front().getUsers())
    if (auto read = dyn_cast<tensor::ExtractOp>(user))
      if (isReadAtEveryRow(read, map) && isDefinedOutside(read.getTensor(), map) &&
          unstoredMap(read.getTensor()))
        reads.push_back(read);
  for (tensor::ExtractOp read : reads)
    chunkOf(e, read.getTensor(), first, count, chunks);

  Values sizes = map.getSizes();
  sizes.front() = count;
  return chunks[array] = tabulate(e, withAnyLength(array.getType()), sizes, [&](const Values &at) {
           Values whole = at;
           whole.front() = first + at.front();
           Values yielded = e.inlineBlock(*map.getBody(), whole, cut);
           for (tensor::ExtractOp read : reads) {
             Operation *copy = cut.lookup(read.getOperation());
             copy->setOperand(0, chunks.lookup(read.getTensor()));
             copy->setOperand(1, at.front());
           }
           return yielded[cast<OpResult>(array).getResultNumber()];
         });
}

/// `joined` with `piece` as its `count` rows from `first`. The first piece gives the rows' sizes.
static Value join(Emitter &e, Value joined, Value piece, Scalar first, Value count) {
  auto type = cast<RankedTensorType>(joined.getType());
  Values sizes = e.dims(piece);
  if (llvm::any_of(type.getShape().drop_front(), ShapedType::isDynamic)) {
    Values whole = sizes;
    whole.front() = e.dim(joined, 0);
    assertFitsType(e, whole, type);
    joined = e.choose(
                  first.eq(0), [&] { return Values{emptyArray(e, type, whole)}; },
                  [&] { return Values{joined}; })
                 .front();
  }
  Values wanted = e.dims(joined);
  wanted.front() = count;
  for (auto [has, size] : llvm::zip(sizes, wanted))
    assertSameLength(e, has, size);
  return overwrite(e, piece, joined, sizes, true, [&](Values at) {
    at.front() = first + at.front();
    return at;
  });
}

Values sarek::lowerMove(Emitter &e, StreamOp stream) {
  Scalar length = e(commonLength(e, stream.getInputs()));
  Values initial = concatenate(stream.getInit());
  for (Value joined : stream.getJoined()) {
    auto type = cast<RankedTensorType>(joined.getType());
    Values sizes = {length};
    for (int64_t size : type.getShape().drop_front())
      sizes.push_back(e.index(ShapedType::isDynamic(size) ? 0 : size));
    assertFitsType(e, length, type);
    initial.push_back(emptyArray(e, type, sizes));
  }

  size_t carried = stream.getInit().size();
  Scalar chunk = chunkLength(e, stream.getInputs(), length);
  return e.loop(0, length, chunk, initial, [&](Scalar first, Values state) {
    Value count = (length - first).min(chunk);
    Values arguments;
    DenseMap<Value, Value> chunks;
    for (Value input : stream.getInputs())
      arguments.push_back(chunkOf(e, input, first, count, chunks));
    arguments.append(state.begin(), state.begin() + carried);
    for (auto [number, value] : llvm::enumerate(moveBody(e, *stream.getBody(), arguments)))
      state[number] = number < carried ? conform(e, value, state[number].getType())
                                       : join(e, state[number], value, first, count);
    return state;
  });
}
