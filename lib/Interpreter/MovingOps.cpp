// Array ops that move elements to other places.
#include "Interpreter/Arithmetic.h"
#include "Interpreter/Decoder.h"
#include "Interpreter/Rows.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

/// A view of `count` rows from `first`.
static ArrayPtr rowsOf(const Array &array, int64_t first, int64_t count) {
  ArrayPtr part = array.view();
  part->offset += first * array.strides.front();
  part->sizes.front() = count;
  return part;
}

/// Sets each result to the rows of its input that `order` names.
static void gather(Thread &t, ArrayRef<Slot> inputs, ArrayRef<int64_t> order,
                   ArrayRef<Slot> results) {
  for (auto [input, result] : llvm::zip(inputs, results)) {
    const Array &from = t.array(input);
    Sizes sizes = from.sizes;
    sizes.front() = std::ssize(order);
    ArrayPtr to = t.allocate(from.element, sizes);
    if (!to)
      return;
    for (int64_t place = 0; place < sizes.front(); ++place)
      if (!t.copy(*from.row(order[place]), *to->row(place)))
        return;
    t[result].array = to;
  }
}

static void decode(Decoder &d, FilterOp op) {
  d.emit([inputs = d.slots(op.getInputs()), results = d.slots(op.getResults()),
          body = d.decodeBody(op.getRegion())](Thread &t) {
    std::vector<int64_t> kept;
    for (int64_t index = 0, end = commonLength(t, inputs).value_or(0); index < end; ++index) {
      t.assign(body.arguments, readAll(t, inputs, index));
      if (!t.runBody(body.entry))
        return;
      if (t.bits(body.yielded.front()))
        kept.push_back(index);
    }
    if (!t.hasFailed())
      gather(t, inputs, kept, results);
  });
}

/// The order of keys of one type, from their bits.
static std::function<bool(uint64_t, uint64_t)> lessThan(Type key, bool isUnsigned) {
  if (auto real = dyn_cast<FloatType>(key))
    return
        [&semantics = real.getFloatSemantics(), width = real.getWidth()](uint64_t a, uint64_t b) {
          APFloat x(semantics, APInt(width, a)), y(semantics, APInt(width, b));
          return !x.isNaN() && (y.isNaN() || x < y);
        };
  return [isUnsigned, format = Format::of(key)](uint64_t a, uint64_t b) {
    return isUnsigned ? a < b : format.toSigned(a) < format.toSigned(b);
  };
}

static void decode(Decoder &d, SortOp op) {
  d.emit([inputs = d.slots(op.getInputs()), results = d.slots(op.getResults()),
          isLess = lessThan(getElementTypeOrSelf(op.getInputs().front()), op.getIsUnsigned()),
          isDescending = op.getDescending()](Thread &t) {
    std::vector<uint64_t> keys;
    std::vector<int64_t> order;
    for (int64_t index = 0, end = commonLength(t, inputs).value_or(0); index < end; ++index) {
      keys.push_back(readAll(t, inputs.front(), index).front().bits);
      order.push_back(index);
    }
    llvm::sort(order, [&](int64_t a, int64_t b) {
      bool isSmaller = isLess(keys[a], keys[b]), isLarger = isLess(keys[b], keys[a]);
      return isSmaller == isLarger ? a < b : isLarger == isDescending;
    });
    if (!t.hasFailed())
      gather(t, inputs, order, results);
  });
}

/// Writes `values` at `index` of `arrays`, or combines them with what is there. An index that is
/// out of range writes nothing.
static bool update(Thread &t, ArrayRef<Slot> arrays, ArrayRef<int64_t> index, Data values,
                   const std::optional<Body> &combine) {
  for (auto [position, size] : llvm::zip(index, t.array(arrays.front()).sizes))
    if (position < 0 || position >= size)
      return true;
  SmallVector<ArrayPtr> places;
  for (Slot array : arrays) {
    places.push_back(t[array].array);
    for (int64_t position : index)
      places.back() = places.back()->row(position);
  }

  if (combine) {
    Data old(places.size());
    for (auto [place, value] : llvm::zip(places, old))
      if (place->sizes.empty() ? !t.load(*place, place->offset, value)
                               : !(value.array = t.clone(*place)))
        return false;
    old.append(values);
    t.assign(combine->arguments, old);
    if (!t.runBody(combine->entry))
      return false;
    values = t.data(combine->yielded);
  }
  return llvm::all_of_zip(places, values, [&](const ArrayPtr &place, const Datum &value) {
    return place->sizes.empty() ? t.store(*place, place->offset, value)
                                : t.copy(*value.array, *place);
  });
}

template <typename WritingOp>
static void emitWrites(Decoder &d, WritingOp op, const std::optional<Body> &combine) {
  Slots at = d.slots(op.getAt()), inputs = d.slots(op.getInputs()), walked = at;
  walked.append(inputs);
  auto formats = llvm::map_to_vector(
      op.getAt(), [](Value indices) { return Format::of(getElementTypeOrSelf(indices)); });
  d.emit([=, into = d.sources(op->getOpOperands().take_front(inputs.size())),
          results = d.slots(op.getResults())](Thread &t) {
    std::optional<int64_t> length = commonLength(t, walked);
    for (auto [source, input, result] : llvm::zip(into, inputs, results)) {
      if (t.hasFailed() || !(t[result].array = source.takeToUpdate(t)))
        return;
      ArrayRef<int64_t> sizes = t.array(result).sizes;
      if (!t.checkShape(t.array(results.front()).sizes, sizes.take_front(at.size())) ||
          (length > 0 &&
           !t.checkShape(ArrayRef(t.array(input).sizes).drop_front(), sizes.drop_front(at.size()))))
        return;
    }
    for (int64_t point = 0; point < length; ++point) {
      Sizes index;
      for (auto [format, position] : llvm::zip(formats, readAll(t, at, point)))
        index.push_back(format.toSigned(position.bits));
      if (!update(t, results, index, readAll(t, inputs, point), combine))
        return;
    }
  });
}

static void decode(Decoder &d, ScatterOp op) { emitWrites(d, op, std::nullopt); }

static void decode(Decoder &d, HistOp op) { emitWrites(d, op, d.decodeBody(op.getRegion())); }

/// The loop around the op has copied each `into` array to its result.
static void decode(Decoder &d, EmitOp op) {
  std::optional<Body> combine;
  if (op.hasOperator())
    combine = d.decodeBody(op.getRegion());
  d.emit([combine, results = d.slots(op.getResults()), at = d.slots(op.getAt()),
          inputs = d.slots(op.getInputs())](Thread &t) {
    update(t, results, t.indices(at), t.data(inputs), combine);
  });
}

namespace {

/// An array that a stream puts together from what its body gives for each chunk.
struct Joined {
  /// `like` has the sizes of the rows, or is null if there are none to learn them from.
  bool start(Thread &t, int64_t length, const Array *like) const {
    Sizes sizes = like ? like->sizes : Sizes(shape);
    llvm::replace(sizes, ShapedType::kDynamic, int64_t{0});
    sizes.front() = length;
    t[slot].array = t.checkShape(sizes, shape) ? t.allocate(element, sizes) : nullptr;
    return !t.hasFailed();
  }

  Slot slot, yielded;
  Element element;
  ArrayRef<int64_t> shape;
};

} // namespace

static void decode(Decoder &d, StreamOp op) {
  Body body = d.decodeBody(op.getRegion());
  size_t carried = op.getInit().size();
  SmallVector<Joined> joined;
  for (auto [result, yielded] : llvm::zip(op.getJoined(), llvm::drop_begin(body.yielded, carried)))
    joined.push_back({d.slot(result), yielded, Element::of(result.getType()),
                      cast<ShapedType>(result.getType()).getShape()});

  d.emit([=, inputs = d.slots(op.getInputs()), init = d.slots(op.getInit()),
          results = d.slots(op.getResults().take_front(carried))](Thread &t) {
    // Even a short input comes in several chunks, so a body that depends on them shows it.
    constexpr int64_t largestChunk = 4096;
    int64_t length = commonLength(t, inputs).value_or(0);
    int64_t chunk = std::min(length / 3 + 1, largestChunk);
    Data state = t.data(init);
    for (int64_t first = 0; first < length; first += chunk) {
      int64_t count = std::min(chunk, length - first);
      for (auto [argument, input] : llvm::zip(body.arguments, inputs))
        t[argument].array = rowsOf(t.array(input), first, count);
      t.assign(ArrayRef(body.arguments).take_back(carried), std::exchange(state, {}));
      if (!t.runBody(body.entry))
        return;
      state = t.data(ArrayRef(body.yielded).take_front(carried));
      for (const Joined &array : joined)
        if ((first == 0 && !array.start(t, length, &t.array(array.yielded))) ||
            !t.copy(t.array(array.yielded), *rowsOf(t.array(array.slot), first, count)))
          return;
    }
    for (const Joined &array : joined)
      if (t.hasFailed() || (length == 0 && !array.start(t, 0, nullptr)))
        return;
    t.assign(results, state);
  });
}

static void decode(Decoder &d, TransposeOp op) {
  d.emitArray(op, [input = d.slot(op.getInput()), order = op.getOrder()](Thread &t) {
    ArrayPtr view = t.array(input).view();
    for (auto [to, from] : llvm::enumerate(order)) {
      view->sizes[to] = t.array(input).sizes[from];
      view->strides[to] = t.array(input).strides[from];
    }
    return view;
  });
}

static void decode(Decoder &d, ReshapeOp op) {
  d.emitArray(op, [source = d.slot(op.getSource()), sizes = d.slots(op.getSizes())](Thread &t) {
    const Array &whole = t.array(source);
    ArrayPtr view = whole.isDense() ? whole.view() : t.clone(whole);
    if (!view || !t.checkSizes(t.indices(sizes)))
      return view;
    view->reshape(t.indices(sizes));
    if (view->count() > 0)
      t.checkIndex(view->count() - 1, whole.count());
    return view;
  });
}

bool sarek::interp::decodeMovingOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<FilterOp, SortOp, ScatterOp, HistOp, EmitOp, StreamOp, TransposeOp, ReshapeOp>(
          [&](auto known) {
            decode(d, known);
            return true;
          })
      .Default(false);
}
