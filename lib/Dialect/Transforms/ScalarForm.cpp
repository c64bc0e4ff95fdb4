#include "Dialect/Transforms/ScalarForm.h"

#include "Sarek/IR/Layout.h"

#include <map>

using namespace mlir;
using namespace sarek;

IntegerType sarek::wordType(Type aggregate) {
  return IntegerType::get(aggregate.getContext(), 8 * alignOf(aggregate));
}

int64_t sarek::wordCount(Type aggregate) {
  return static_cast<int64_t>(sizeOf(aggregate) / alignOf(aggregate));
}

const ScalarForms::Form &ScalarForms::formOf(Type element) {
  if (auto known = forms.find(element); known != forms.end())
    return *known->second;
  Form form;
  if (auto record = dyn_cast<RecordType>(element)) {
    for (Type field : record.getFieldTypes()) {
      form.starts.push_back(form.types.size());
      llvm::append_range(form.types, typesOf(field));
    }
  } else if (auto variant = dyn_cast<VariantType>(element)) {
    form = variantForm(variant);
  } else {
    form.types = {element};
  }
  return *(forms[element] = std::make_unique<Form>(std::move(form)));
}

ScalarForms::Form ScalarForms::variantForm(VariantType variant) {
  Form form;
  form.types = {IntegerType::get(variant.getContext(), 32)};
  DenseMap<Type, SmallVector<unsigned>> slotsOfType;
  for (unsigned tag : llvm::seq(variant.getNumCases())) {
    SmallVector<unsigned> &slots = form.slots.emplace_back();
    DenseMap<Type, unsigned> taken;
    for (Type value : variant.getPayload(tag))
      for (Type scalar : typesOf(value)) {
        SmallVector<unsigned> &shared = slotsOfType[scalar];
        if (taken[scalar] == shared.size()) {
          shared.push_back(form.types.size());
          form.types.push_back(scalar);
        }
        slots.push_back(shared[taken[scalar]++]);
      }
  }
  return form;
}

MutableArrayRef<Value> ScalarForms::field(RecordType record, unsigned number,
                                          MutableArrayRef<Value> scalars) {
  return scalars.slice(formOf(record).starts[number],
                       typesOf(record.getFieldTypes()[number]).size());
}

Values ScalarForms::construct(Emitter &e, VariantType variant, unsigned tag, ValueRange payload) {
  const Form &form = formOf(variant);
  Values scalars(form.types.size());
  scalars.front() = e.constant(tag, form.types.front());
  for (auto [slot, value] : llvm::zip_equal(form.slots[tag], payload))
    scalars[slot] = value;
  for (auto [scalar, type] : llvm::zip_equal(scalars, form.types))
    if (!scalar)
      scalar = e.constant(0, type);
  return scalars;
}

Values ScalarForms::payload(VariantType variant, unsigned tag, ValueRange scalars) {
  return llvm::map_to_vector(formOf(variant).slots[tag],
                             [&](unsigned slot) { return scalars[slot]; });
}

/// Gathers scalars into words. A word that nothing has been put in is zero.
class ScalarForms::Packer {
public:
  Packer(ScalarForms &forms, Emitter &e, IntegerType word) : forms(forms), e(e), word(word) {}

  void put(Type type, ValueRange scalars, uint64_t at) {
    if (auto record = dyn_cast<RecordType>(type))
      return putEach(record.getFieldTypes(), fieldOffsets(record), scalars, at);
    if (auto variant = dyn_cast<VariantType>(type))
      return putVariant(variant, scalars, at);
    uint64_t bit = 8 * at;
    merge(bit / word.getWidth(), e.toBits(scalars.front()).unsignedTo(word)
                                     << bit % word.getWidth());
  }

  Value get(uint64_t number) {
    auto found = words.find(number);
    return found == words.end() ? e.constant(0, word) : found->second;
  }

private:
  void putEach(ArrayRef<Type> types, ArrayRef<uint64_t> offsets, ValueRange scalars, uint64_t at) {
    for (auto [type, offset] : llvm::zip_equal(types, offsets)) {
      size_t count = forms.typesOf(type).size();
      put(type, scalars.take_front(count), at + offset);
      scalars = scalars.drop_front(count);
    }
  }

  void putVariant(VariantType variant, ValueRange scalars, uint64_t at) {
    Scalar tag = e(scalars.front());
    put(tag.getType(), scalars.take_front(), at);
    Packer present(forms, e, word);
    for (unsigned number : llvm::seq(variant.getNumCases())) {
      Packer one(forms, e, word);
      one.putEach(variant.getPayload(number), payloadOffsets(variant, number),
                  forms.payload(variant, number, scalars), at);
      for (auto [position, bits] : one.words) {
        Value otherwise = present.get(position);
        present.words[position] = e.select(tag.eq(number), bits, otherwise);
      }
    }
    for (auto [position, bits] : present.words)
      merge(position, bits);
  }

  void merge(uint64_t number, Value bits) {
    Value &slot = words[number];
    slot = slot ? e(slot) | bits : bits;
  }

  ScalarForms &forms;
  Emitter &e;
  IntegerType word;
  std::map<uint64_t, Value> words;
};

/// Cuts scalars out of words.
class ScalarForms::Unpacker {
public:
  Unpacker(ScalarForms &forms, Emitter &e, ValueRange words) : forms(forms), e(e), words(words) {}

  Values take(Type type, uint64_t at) {
    if (auto record = dyn_cast<RecordType>(type))
      return takeEach(record.getFieldTypes(), fieldOffsets(record), at);
    if (auto variant = dyn_cast<VariantType>(type))
      return takeVariant(variant, at);
    return {takeScalar(type, at)};
  }

private:
  Values takeEach(ArrayRef<Type> types, ArrayRef<uint64_t> offsets, uint64_t at) {
    Values scalars;
    for (auto [type, offset] : llvm::zip_equal(types, offsets))
      llvm::append_range(scalars, take(type, at + offset));
    return scalars;
  }

  Values takeVariant(VariantType variant, uint64_t at) {
    const Form &form = forms.formOf(variant);
    Values scalars(form.types.size());
    Scalar tag = e(scalars.front() = takeScalar(form.types.front(), at));
    for (unsigned number : llvm::seq(variant.getNumCases())) {
      Values payload = takeEach(variant.getPayload(number), payloadOffsets(variant, number), at);
      for (auto [slot, value] : llvm::zip_equal(form.slots[number], payload))
        scalars[slot] = scalars[slot] ? e.select(tag.eq(number), value, scalars[slot]) : value;
    }
    return scalars;
  }

  /// Cases that keep a slot at the same place get the same value for it, so their choice folds.
  Value takeScalar(Type type, uint64_t at) {
    Value &scalar = taken[{type, at}];
    if (!scalar) {
      unsigned width = words.front().getType().getIntOrFloatBitWidth();
      Scalar bits = e(words[8 * at / width]) >> 8 * at % width;
      scalar = type.isInteger(1) ? bits.unsignedTo(e.getI8Type()).ne(0) : e.fromBits(bits, type);
    }
    return scalar;
  }

  ScalarForms &forms;
  Emitter &e;
  ValueRange words;
  DenseMap<std::pair<Type, uint64_t>, Value> taken;
};

Values ScalarForms::pack(Emitter &e, Type aggregate, ValueRange scalars) {
  Packer packer(*this, e, wordType(aggregate));
  packer.put(aggregate, scalars, 0);
  return llvm::map_to_vector(llvm::seq(wordCount(aggregate)),
                             [&](int64_t number) { return packer.get(number); });
}

Values ScalarForms::unpack(Emitter &e, Type aggregate, ValueRange words) {
  return Unpacker(*this, e, words).take(aggregate, 0);
}
