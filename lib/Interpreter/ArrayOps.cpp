// Sarek's array ops, and the nests that they become.
#include "Sarek/IR/ArrayOps.h"

#include "Interpreter/EmptyMap.h"
#include "Interpreter/Rows.h"
#include "Sarek/IR/NestOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

namespace {

/// Combines a sequence as a balanced tree, so that the error of a float sum grows with the
/// logarithm of its length. Only the roots of the complete subtrees are kept, as in a binary
/// counter.
class Combiner {
public:
  Combiner(Thread &t, const Body &combine, Data neutral)
      : t(t), combine(combine), neutral(std::move(neutral)) {}

  void add(Data values) {
    for (uint64_t carries = count++; carries % 2; carries /= 2) {
      values = apply(subtrees.back(), values);
      subtrees.pop_back();
    }
    prefixes.truncate(std::min(prefixes.size(), subtrees.size()));
    subtrees.push_back(std::move(values));
  }

  /// The combination of `neutral` and all that was added.
  const Data &total() {
    while (prefixes.size() < subtrees.size())
      prefixes.push_back(apply(lastPrefix(), subtrees[prefixes.size()]));
    return lastPrefix();
  }

  Data addToPrefix(Data values, bool isExclusive) {
    Data before = total();
    add(std::move(values));
    return isExclusive ? before : total();
  }

private:
  const Data &lastPrefix() const { return prefixes.empty() ? neutral : prefixes.back(); }

  Data apply(const Data &left, const Data &right) {
    if (t.hasFailed())
      return left;
    t.assign(ArrayRef(combine.arguments).take_front(left.size()), left);
    t.assign(ArrayRef(combine.arguments).drop_front(left.size()), right);
    return t.runBody(combine.entry) ? t.data(combine.yielded) : left;
  }

  Thread &t;
  const Body &combine;
  Data neutral;
  SmallVector<Data, 0> subtrees, prefixes;
  uint64_t count = 0;
};

/// A result whose elements, or rows, are computed one after another.
struct Output {
  Output(Decoder &d, Value result)
      : slot(d.slot(result)), element(Element::of(result.getType())),
        shape(cast<ShapedType>(result.getType()).getShape()) {}

  bool start(Thread &t, ArrayRef<int64_t> sizes) const {
    t[slot].array = t.checkShape(sizes, shape) ? t.allocate(element, sizes) : nullptr;
    return !t.hasFailed();
  }

  /// Starts a result that has no rows to learn its inner sizes from.
  bool startEmpty(Thread &t, Sizes sizes) const {
    for (int64_t size : shape.drop_front(sizes.size()))
      sizes.push_back(ShapedType::isDynamic(size) ? 0 : size);
    return start(t, sizes);
  }

  /// Sets what lies at a row-major `position` in the `outer` sizes. The first starts the result.
  bool set(Thread &t, ArrayRef<int64_t> outer, int64_t position, const Datum &value) const {
    if (outer.size() == shape.size())
      return (position > 0 || start(t, outer)) &&
             t.store(t.array(slot), position * element.bytes, value);

    const Array &row = *value.array;
    if (position == 0 && !start(t, llvm::to_vector(llvm::concat<const int64_t>(outer, row.sizes))))
      return false;
    Array place = t.array(slot);
    place.reshape(ArrayRef(t.array(slot).sizes).drop_front(outer.size()));
    place.offset = position * denseBytes(element, place.sizes);
    return t.checkShape(place.sizes, row.sizes) && t.copy(row, place);
  }

  Slot slot;
  Element element;
  ArrayRef<int64_t> shape;
};

} // namespace

static SmallVector<Output> outputsOf(Decoder &d, Operation *op) {
  SmallVector<Output> outputs;
  for (Value result : op->getResults())
    outputs.emplace_back(d, result);
  return outputs;
}

std::optional<int64_t> sarek::interp::commonLength(Thread &t, ArrayRef<Slot> inputs) {
  int64_t length = t.array(inputs.front()).sizes.front();
  for (Slot input : inputs)
    if (!t.checkShape(length, t.array(input).sizes.front()))
      return std::nullopt;
  return length;
}

Data sarek::interp::readAll(Thread &t, ArrayRef<Slot> inputs, int64_t index) {
  Data values;
  for (Slot input : inputs) {
    const Array &array = t.array(input);
    Datum &value = values.emplace_back();
    if (array.sizes.size() > 1)
      value.array = array.row(index);
    else
      t.load(array, array.offset + index * array.strides.front(), value);
  }
  return values;
}

static void decode(Decoder &d, MapOp op) {
  Slots inputs = d.slots(op.getInputs());
  SmallVector<Output> outputs = outputsOf(d, op);
  Body body = d.decodeBody(op.getRegion());
  EmptyMap empty(d, op);
  d.emit([=](Thread &t) {
    std::optional<int64_t> length = commonLength(t, inputs);
    if (length == 0)
      for (auto [output, sizes] : llvm::zip(outputs, empty.resultSizes(t)))
        output.start(t, sizes);
    for (int64_t index = 0, end = length.value_or(0); index < end; ++index) {
      t.assign(body.arguments, readAll(t, inputs, index));
      if (!t.runBody(body.entry))
        return;
      const Slot *yielded = body.yielded.data();
      for (const Output &output : outputs)
        if (!output.set(t, end, index, t[*yielded++]))
          return;
    }
  });
}

static void decode(Decoder &d, ReduceOp op) {
  d.emit([inputs = d.slots(op.getInputs()), neutral = d.slots(op.getNeutral()),
          results = d.slots(op.getResults()), combine = d.decodeBody(op.getRegion())](Thread &t) {
    int64_t length = commonLength(t, inputs).value_or(0);
    Combiner combiner(t, combine, t.data(neutral));
    for (int64_t index = 0; index < length && !t.hasFailed(); ++index)
      combiner.add(readAll(t, inputs, index));
    const Data &total = combiner.total();
    if (!t.hasFailed())
      t.assign(results, total);
  });
}

static void decode(Decoder &d, ScanOp op) {
  d.emit([inputs = d.slots(op.getInputs()), neutral = d.slots(op.getNeutral()),
          outputs = outputsOf(d, op), combine = d.decodeBody(op.getRegion()),
          isExclusive = op.getExclusive()](Thread &t) {
    std::optional<int64_t> length = commonLength(t, inputs);
    if (length == 0)
      for (auto [output, input] : llvm::zip(outputs, inputs))
        t[output.slot] = t[input];
    Combiner combiner(t, combine, t.data(neutral));
    for (int64_t index = 0, end = length.value_or(0); index < end; ++index) {
      Data prefix = combiner.addToPrefix(readAll(t, inputs, index), isExclusive);
      const Datum *value = prefix.data();
      for (const Output &output : outputs)
        if (t.hasFailed() || !output.set(t, end, index, *value++))
          return;
    }
  });
}

static void decode(Decoder &d, IotaOp op) {
  d.emit([size = d.slot(op.getSize()), output = Output(d, op)](Thread &t) {
    if (!t.checkSizes(t.index(size)) || !output.start(t, t.index(size)))
      return;
    char *address = t.array(output.slot).address();
    for (uint64_t value = 0; value < t.bits(size); ++value, address += output.element.bytes)
      output.element.write(address, {value & output.element.mask});
  });
}

static void decode(Decoder &d, ReplicateOp op) {
  d.emit([size = d.slot(op.getSize()), value = d.slot(op.getValue()),
          ofArray = isa<TensorType>(op.getValue().getType()), output = Output(d, op)](Thread &t) {
    int64_t length = t.index(size);
    Sizes sizes = {length};
    Datum item = t[value];
    if (output.shape.size() > 1)
      llvm::append_range(sizes, t.array(value).sizes);
    else if (ofArray && !t.load(t.array(value), t.array(value).offset, item))
      return;
    if (length <= 0 && t.checkSizes(length))
      output.start(t, sizes);
    for (int64_t index = 0; index < length && !t.hasFailed(); ++index)
      output.set(t, length, index, item);
  });
}

namespace {

/// A `sarek.prefix` or `sarek.total`, with the part of the loop's body that leads up to it.
struct Collective {
  Label before;
  Body combine;
  Slots inputs, neutral, results;
  bool isTotal, isExclusive;
};

struct Nest {
  Nest(Decoder &d, FusedOp op);
  void operator()(Thread &t) const;

  Slots sizes, indices;
  SmallVector<Collective, 0> collectives;
  Label rest;
  /// Each with the slot that the body yields for it.
  SmallVector<std::pair<Output, Slot>> arrays;
  Slots totals, yieldedTotals;
  /// The arrays of emits, and the slots in which their copies are updated.
  Slots emittedInto, emitted;
};

} // namespace

Nest::Nest(Decoder &d, FusedOp op)
    : sizes(d.slots(op.getSizes())), indices(d.slots(op.getIndices())) {
  Block::iterator start = op.getBody()->begin();
  auto addCollective = [&](auto collective, bool isExclusive) {
    collectives.push_back({d.decodeApart({start, collective->getIterator()}),
                           d.decodeBody(collective.getRegion()), d.slots(collective.getInputs()),
                           d.slots(collective.getNeutral()), d.slots(collective.getResults()),
                           isa<TotalOp>(*collective), isExclusive});
    start = std::next(collective->getIterator());
  };
  for (Operation &inner : *op.getBody()) {
    if (auto prefix = dyn_cast<PrefixOp>(inner))
      addCollective(prefix, prefix.getExclusive());
    else if (auto total = dyn_cast<TotalOp>(inner))
      addCollective(total, false);
  }
  for (auto emit : op.getOps<EmitOp>()) {
    emittedInto.append(d.slots(emit.getInto()));
    emitted.append(d.slots(emit.getResults()));
  }
  rest = d.decodeApart({start, op.getBody()->getTerminator()->getIterator()});

  for (auto [number, result, yielded] : llvm::enumerate(op.getResults(), op.getYielded())) {
    if (op.isTotal(number)) {
      totals.push_back(d.slot(result));
      yieldedTotals.push_back(d.slot(yielded));
    } else {
      arrays.emplace_back(Output(d, result), d.slot(yielded));
    }
  }
}

void Nest::operator()(Thread &t) const {
  Sizes space = t.indices(sizes);
  if (!t.checkSizes(space))
    return;
  SmallVector<Combiner, 0> combiners;
  for (const Collective &collective : collectives)
    combiners.emplace_back(t, collective.combine, t.data(collective.neutral));

  for (auto [into, result] : llvm::zip(emittedInto, emitted))
    if (!(t[result].array = t.clone(t.array(into))))
      return;

  int64_t position = 0;
  for (Odometer at(space); !at.atEnd(); at.advance(), ++position) {
    for (auto [slot, index] : llvm::zip(indices, at.point()))
      t.bits(slot) = index;
    for (auto [collective, combiner] : llvm::zip(collectives, combiners)) {
      if (!t.runBody(collective.before))
        return;
      Data inputs = t.data(collective.inputs);
      if (collective.isTotal)
        combiner.add(std::move(inputs));
      else if (Data prefix = combiner.addToPrefix(inputs, collective.isExclusive); !t.hasFailed())
        t.assign(collective.results, prefix);
    }
    if (!t.runBody(rest))
      return;
    for (const auto &[output, yielded] : arrays)
      if (!output.set(t, space, position, t[yielded]))
        return;
  }

  for (const auto &[output, yielded] : arrays)
    if (position == 0 && !output.startEmpty(t, space))
      return;
  for (auto [collective, combiner] : llvm::zip(collectives, combiners)) {
    const Data &total = combiner.total();
    if (t.hasFailed())
      return;
    t.assign(collective.results, total);
  }
  t.assign(totals, t.data(yieldedTotals));
}

static void decode(Decoder &d, FusedOp op) { d.emit(Nest(d, op)); }

bool sarek::interp::decodeArrayOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<MapOp, ReduceOp, ScanOp, IotaOp, ReplicateOp, FusedOp>([&](auto known) {
        decode(d, known);
        return true;
      })
      .Default(false);
}
