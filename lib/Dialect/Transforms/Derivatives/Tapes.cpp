#include "Dialect/Transforms/Derivatives/Tapes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

void Tapes::addTape(Type type, const Values &sizes) {
  tapes.push_back({type, sizes, arrays});
  arrays += 1 + llvm::count(sizes, Value());
}

Scalar Tapes::bytesPerRow(Emitter &e, Value guess) const {
  Scalar bytes = e.index(0);
  for (const Tape &tape : tapes)
    bytes = bytes + (llvm::is_contained(tape.sizes, Value())
                         ? e(guess)
                         : e.product(tape.sizes) * scalarBytes(getElementTypeOrSelf(tape.type)));
  return bytes;
}

Values Tapes::create(Emitter &e, Value rows) const {
  Values storage;
  for (const Tape &tape : tapes) {
    Values sizes = {rows};
    for (Value size : tape.sizes)
      sizes.push_back(size ? size : e.index(0));
    storage.push_back(emptyArray(e, stacked(tape.type), sizes));
    for (auto changing = llvm::count(tape.sizes, Value()); changing > 0; --changing)
      storage.push_back(emptyArray(e, stacked(e.getIndexType()), rows));
  }
  return storage;
}

/// `rows`, or a copy whose rows have room for `sizes`. Room grows by half, so copies are rare.
static Value withRoomFor(Emitter &e, Value rows, const Values &sizes, const Values &steady) {
  Values room = e.dims(rows);
  Scalar fits = e.constant(1, e.getI1Type());
  for (auto [has, needs, fixed] : llvm::zip(llvm::drop_begin(room), sizes, steady))
    if (!fixed) {
      Scalar isEnough = e(needs) <= has;
      fits = fits & isEnough;
      has = e.select(isEnough, has, (e(has) + (e(has) >> 1)).max(needs));
    }
  auto grow = [&] {
    return Values{tabulate(e, rows.getType(), room,
                           [&](const Values &at) { return elementOr(e, rows, at, 0); })};
  };
  return e.choose(fits, [&] { return Values{rows}; }, grow)[0];
}

void Tapes::write(Emitter &e, Values &storage, unsigned tape, Value row, Value value) const {
  const auto &[type, steady, first] = tapes[tape];
  Value &rows = storage[first];
  if (!isArray(type)) {
    rows = e.make<tensor::InsertOp>(value, rows, row);
    return;
  }
  Values sizes = steady;
  unsigned next = first;
  for (auto [dimension, size] : llvm::enumerate(sizes))
    if (!size) {
      size = e.dim(value, dimension);
      Value &lengths = storage[++next];
      lengths = e.make<tensor::InsertOp>(size, lengths, row);
    }
  if (next != first)
    rows = withRoomFor(e, rows, sizes, steady);
  rows = overwrite(e, value, rows, sizes, true,
                   [&](const Values &at) { return concatenate(Values{row}, at); });
}

Value Tapes::read(Emitter &e, ValueRange storage, unsigned tape, Value row) const {
  const auto &[type, steady, first] = tapes[tape];
  Value rows = storage[first];
  if (!isArray(type))
    return elementAt(e, rows, row);
  Values sizes = steady;
  unsigned next = first;
  for (Value &size : sizes)
    size = size ? size : elementAt(e, storage[++next], row);
  return tabulate(e, type, sizes, [&](const Values &at) {
    return elementAt(e, rows, concatenate(Values{row}, at));
  });
}

Values Tapes::read(Emitter &e, ValueRange storage, Value row) const {
  return llvm::map_to_vector(llvm::seq<unsigned>(tapes.size()),
                             [&](unsigned tape) { return read(e, storage, tape, row); });
}
