#include "Arguments.h"

#include "DLPack.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace sarek::python {
namespace {

// NumPy's binary interface fixes how these objects start. Asking through the buffer protocol would
// take longer than the rest of a call.

struct NumPyArray {
  static constexpr int writeable = 0x400;

  PyObject head;
  char *data;
  int rank;
  Py_ssize_t *shape, *strides;
  PyObject *base, *dtype;
  int flags;
};

struct NumPyScalar {
  PyObject head;
  char bytes[8];
};

Array fromNumPy(nb::handle value) {
  const auto &fields = *reinterpret_cast<const NumPyArray *>(value.ptr());
  Array array;
  array.element = elementOfDtype(fields.dtype);
  array.owner = nb::borrow(value);
  array.address = reinterpret_cast<intptr_t>(fields.data);
  array.isReadOnly = !(fields.flags & NumPyArray::writeable);
  array.axes.resize(fields.rank);
  for (int axis = 0; axis < fields.rank; ++axis)
    array.axes[axis] = {fields.shape[axis], fields.strides[axis]};
  return array;
}

struct Handler {
  Handling handling;
  nb::object detail;
  /// Keeps another type from taking its address.
  nb::object type;
};

Handler handlerOf(nb::handle type) {
  static auto &known = *new std::unordered_map<PyObject *, Handler>;
  constexpr size_t capacity = 1024;
  if (auto found = known.find(type.ptr()); found != known.end())
    return found->second;
  nb::object answer = hooks().handlingOf(type);
  Handler handler = {nb::cast<Handling>(answer[0]), answer[1], nb::borrow(type)};
  if (known.size() >= capacity)
    std::exchange(known, {});
  known.emplace(type.ptr(), handler);
  return handler;
}

bool contains(nb::handle set, nb::handle item) {
  return PySet_GET_SIZE(set.ptr()) != 0 && PySet_Contains(set.ptr(), item.ptr()) == 1;
}

} // namespace

Arguments::Arguments() {
  constexpr size_t usual = 8;
  leaves.reserve(usual);
  arrays.reserve(usual);
  nodes.reserve(2 * usual);
}

void Arguments::addCall(nb::handle table, const nb::tuple &positional, const nb::dict &keywords) {
  static const nb::handle staticName = intern("static");
  nb::object statics = table.attr(staticName);
  for (size_t position = 0; position < positional.size(); ++position) {
    nb::handle value = PyTuple_GET_ITEM(positional.ptr(), position);
    contains(statics, nb::int_(position)) ? addStatic(value) : add(value);
  }
  for (auto [name, value] : keywords) {
    addNode(Node::Keyword, name);
    contains(statics, name) ? addStatic(value) : add(value);
  }
}

void Arguments::add(nb::handle value) {
  PyObject *object = value.ptr();
  if (PyFloat_CheckExact(object)) {
    double number = PyFloat_AS_DOUBLE(object);
    return addScalar(value.type(), &number, sizeof number);
  }
  if (PyLong_CheckExact(object) || PyBool_Check(object)) {
    uint64_t wrapped = PyLong_AsUnsignedLongLongMask(object);
    return addScalar(value.type(), &wrapped, sizeof wrapped);
  }
  if (value.is_none())
    return addNode(Node::Static, value);
  if (PyTuple_CheckExact(object)) {
    addNode(Node::Tuple, nb::none(), PyTuple_GET_SIZE(object));
    return addParts(value);
  }

  Handler handler = handlerOf(value.type());
  switch (handler.handling) {
  case Handling::NumPyArray:
    return addArray(fromNumPy(value), value);
  case Handling::NumPyScalar: {
    nb::object element = elementOfDtype(handler.detail);
    const Element &type = Element::of(element);
    return addScalar(type.token, reinterpret_cast<NumPyScalar *>(object)->bytes, type.size);
  }
  case Handling::SarekArray:
    return addSarekArray(value);
  case Handling::Foreign:
    return addForeign(value, nb::tuple(handler.detail(value)));
  case Handling::Split:
    return addSplit(nb::tuple(handler.detail(value)));
  }
}

void Arguments::addSize(nb::handle size) {
  Py_ssize_t number = PyNumber_AsSsize_t(size.ptr(), PyExc_ValueError);
  if (number == -1 && PyErr_Occurred())
    throw nb::python_error();
  if (number < 0)
    throw nb::value_error(("cannot launch with the size " + std::to_string(number)).c_str());
  leaves.push_back({{.i64 = number}});
}

nb::tuple Arguments::takeKey() {
  auto key = nb::steal<nb::tuple>(PyTuple_New(nodes.size()));
  for (size_t position = 0; position < nodes.size(); ++position)
    PyTuple_SET_ITEM(key.ptr(), position, nodes[position].release().ptr());
  nodes.clear();
  return key;
}

void Arguments::orderBeforeProducers() const {
  for (auto [device, stream] : streams)
    check(withoutGil([&] {
      if (stream == unknownStream)
        return sarekSynchronize(device->handle);
      return sarekOrderBeforeStream(device->handle, reinterpret_cast<void *>(stream));
    }));
}

void Arguments::addNode(Node node, nb::handle detail, size_t count, int flags) {
  nodes.push_back(nb::int_(long(node) + flags + long(count) * countUnit));
  nodes.push_back(nb::borrow(detail));
}

void Arguments::addScalar(nb::handle token, const void *bytes, size_t size) {
  addNode(Node::Scalar, token);
  std::memcpy(&leaves.emplace_back().scalar, bytes, size);
}

void Arguments::addStatic(nb::handle value) {
  // Of other types, values that compare equal may differ, as 1 and True do.
  if (value.is_none() || PyLong_CheckExact(value.ptr()) || PyUnicode_CheckExact(value.ptr()))
    addNode(Node::Static, value);
  else
    addNode(Node::Split, hooks().staticType(value));
}

void Arguments::addArray(Array array, nb::handle source) {
  array.source = nb::borrow(source);
  bool isDense = array.isDense();
  addNode(Node::Array, array.elementType().token, array.axes.size(),
          (isDense ? Dense : 0) | (array.isReadOnly ? ReadOnly : 0));
  leaves.push_back({.array = int(arrays.size()), .isDense = isDense});
  arrays.push_back(std::move(array));
}

void Arguments::addSarekArray(nb::handle value) {
  const auto &array = nb::cast<const Array &>(value);
  if (!array.isScalar)
    return addArray(array, value);
  const Element &type = array.elementType();
  if (!array.gpu)
    return addScalar(type.token, reinterpret_cast<const void *>(array.address), type.size);
  SarekSlot slot = {};
  array.read(array.address, &slot, type.size);
  addScalar(type.token, &slot, type.size);
}

void Arguments::addForeign(nb::handle value, const nb::tuple &exported) {
  Array array = fromCapsule(exported[0]);
  array.isReadOnly |= nb::cast<bool>(exported[2]);

  // Sarek works in the legacy default stream, which is 0 or 1.
  std::pair producer(array.gpu, nb::cast<intptr_t>(exported[1]));
  auto [gpu, stream] = producer;
  if (gpu && stream != 0 && stream != 1 && std::ranges::find(streams, producer) == streams.end()) {
    streams.push_back(producer);
    if (stream != unknownStream)
      check(withoutGil(
          [&] { return sarekOrderAfterStream(gpu->handle, reinterpret_cast<void *>(stream)); }));
  }
  addArray(std::move(array), value);
}

void Arguments::addSplit(const nb::tuple &split) {
  nb::tuple parts(split[1]);
  addNode(Node::Split, split[0], parts.size());
  addParts(parts);
  auto slots = nb::cast<nb::bytes>(split[2]);
  for (size_t offset = 0; offset < slots.size(); offset += sizeof(SarekSlot))
    std::memcpy(&leaves.emplace_back().scalar, slots.c_str() + offset, sizeof(SarekSlot));
}

void Arguments::addParts(nb::handle tuple) {
  if (Py_EnterRecursiveCall(" in the arguments of a compiled function"))
    throw nb::python_error();
  struct Leave {
    ~Leave() { Py_LeaveRecursiveCall(); }
  } leave;
  for (nb::handle part : nb::borrow<nb::tuple>(tuple))
    add(part);
}

} // namespace sarek::python
