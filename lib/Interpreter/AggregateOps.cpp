// Records, tuples and variants, held as their bytes in C's layout with zeros for padding.
#include "Sarek/IR/AggregateOps.h"

#include "Interpreter/Decoder.h"
#include "Sarek/IR/Layout.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

namespace {

/// An SSA value, and where it lies in an aggregate.
struct Field {
  Field(Decoder &d, Value value, uint64_t offset)
      : slot(d.slot(value)), element(Element::of(value.getType())), offset(offset) {}

  void readFrom(Thread &t, const Array &whole) const {
    t[slot] = element.read(whole.address() + offset);
  }
  void writeTo(Thread &t, const Array &whole) const {
    element.write(whole.address() + offset, t[slot]);
  }

  Slot slot;
  Element element;
  uint64_t offset;
};

} // namespace

static SmallVector<Field> fieldsAt(Decoder &d, ValueRange values, ArrayRef<uint64_t> offsets) {
  SmallVector<Field> fields;
  for (auto [value, offset] : llvm::zip(values, offsets))
    fields.emplace_back(d, value, offset);
  return fields;
}

static void emitAggregate(Decoder &d, Value result, ValueRange values, ArrayRef<uint64_t> offsets) {
  d.emitArray(result, [element = Element::of(result.getType()),
                       fields = fieldsAt(d, values, offsets)](Thread &t) {
    ArrayPtr whole = element.zero().array;
    for (const Field &field : fields)
      field.writeTo(t, *whole);
    return whole;
  });
}

static void decode(Decoder &d, MakeOp op) {
  emitAggregate(d, op, op.getFields(), fieldOffsets(op.getType()));
}

static void decode(Decoder &d, GetOp op) {
  Field field(d, op, fieldOffsets(op.getRecord().getType())[op.getField()]);
  d.emit(
      [field, record = d.slot(op.getRecord())](Thread &t) { field.readFrom(t, t.array(record)); });
}

static void decode(Decoder &d, WithOp op) {
  Field field(d, op.getValue(), fieldOffsets(op.getType())[op.getField()]);
  d.emitArray(op, [field, record = d.slot(op.getRecord())](Thread &t) {
    ArrayPtr copy = t.array(record).element.read(t.array(record).address()).array;
    field.writeTo(t, *copy);
    return copy;
  });
}

static void decode(Decoder &d, ConstructOp op) {
  emitAggregate(d, op, op.getPayload(), payloadOffsets(op.getType(), op.getTag()));
  d.emit([variant = d.slot(op), tag = op.getTag()](Thread &t) {
    std::memcpy(t.array(variant).address(), &tag, sizeof tag);
  });
}

static void decode(Decoder &d, MatchOp op) {
  VariantType type = op.getVariant().getType();
  SmallVector<Label> bodies;
  for (unsigned body = 0; body < op.getNumRegions(); ++body)
    bodies.push_back(d.newLabel());
  std::vector<std::pair<Label, SmallVector<Field>>> cases;
  for (unsigned tag = 0; tag < type.getNumCases(); ++tag) {
    Block &body = op.getBodyFor(tag);
    cases.emplace_back(bodies[body.getParent()->getRegionNumber()],
                       fieldsAt(d, body.getArguments(), payloadOffsets(type, tag)));
  }
  d.emit([cases, variant = d.slot(op.getVariant())](Thread &t) {
    int32_t tag = 0;
    std::memcpy(&tag, t.array(variant).address(), sizeof tag);
    if (!t.checkIndex(tag, cases.size()))
      return;
    for (const Field &field : cases[tag].second)
      field.readFrom(t, t.array(variant));
    t.jump(cases[tag].first);
  });

  Label end = d.newLabel();
  for (auto [label, region] : llvm::zip(bodies, op.getBodies())) {
    d.place(label);
    d.decodeBranch(region, end);
  }
  d.place(end);
}

bool sarek::interp::decodeAggregateOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<MakeOp, GetOp, WithOp, ConstructOp, MatchOp>([&](auto known) {
        decode(d, known);
        return true;
      })
      .Default(false);
}
