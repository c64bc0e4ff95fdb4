#include "Array.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <unordered_map>

namespace sarek::python {

Device::Device(const char *name) {
  check(withoutGil([&] { return sarekOpenDevice(name, 0, &handle); }));
  std::string_view full = sarekDeviceName(handle);
  kind = full.starts_with("cuda") ? Kind::Cuda : full.starts_with("vulkan") ? Kind::Vulkan : kind;
  if (kind != Kind::Host)
    ordinal = std::atoi(sarekDeviceName(handle) + full.find(':') + 1);
}

Device &Device::cuda(int ordinal) {
  static auto &opened = *new std::unordered_map<int, Device *>;
  if (auto found = opened.find(ordinal); found != opened.end())
    return *found->second;
  std::string name = "cuda:" + std::to_string(ordinal);
  Device *device = nb::inst_ptr<Device>(hooks().openDevice(name.c_str()));
  return *(opened[ordinal] = device);
}

Device &Device::current() {
  PyObject *innermost = nullptr;
  if (PyContextVar_Get(hooks().chosenDevice.ptr(), nullptr, &innermost) < 0)
    throw nb::python_error();
  if (nb::object chosen = nb::steal(innermost); !chosen.is_none())
    return *nb::inst_ptr<Device>(PyTuple_GET_ITEM(chosen.ptr(), 0));

  static Device *automatic = nullptr;
  if (!automatic)
    automatic = nb::inst_ptr<Device>(hooks().openDevice("auto"));
  return *automatic;
}

void Device::synchronize() {
  check(withoutGil([&] { return sarekSynchronize(handle); }));
}

nb::object elementOfDtype(nb::handle dtype) {
  // By identity, since dtypes that compare equal may stand for different classes. Each element
  // keeps its dtype alive.
  static auto &known = *new std::unordered_map<PyObject *, nb::object>;
  constexpr size_t capacity = 1024;
  if (auto found = known.find(dtype.ptr()); found != known.end())
    return found->second;
  nb::object element = hooks().elementOfDtype(dtype);
  if (known.size() >= capacity)
    std::exchange(known, {});
  known.emplace(dtype.ptr(), element);
  return element;
}

Array Array::dense(Device &device, Memory memory, nb::object element,
                   std::span<const int64_t> shape) {
  Array array;
  array.gpu = device.kind == Device::Kind::Host ? nullptr : &device;
  array.address = memory.address();
  array.memory = std::move(memory);
  array.element = std::move(element);
  array.axes.resize(shape.size());
  uint64_t stride = array.elementType().size;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    array.axes[axis] = {shape[axis], int64_t(stride)};
  return array;
}

Array Array::allocate(Device &device, nb::handle dtype, std::span<const int64_t> shape,
                      bool zeroed) {
  nb::object element = elementOfDtype(dtype);
  int64_t bytes = Element::of(element).size;
  for (int64_t size : shape) {
    if (size < 0)
      throw nb::value_error("a size cannot be negative");
    if (__builtin_mul_overflow(bytes, size, &bytes))
      throw nb::value_error("an array of this shape would have more than 2^63 bytes");
  }
  SarekMemory *memory = nullptr;
  check(withoutGil([&] { return sarekAllocateMemory(device.handle, bytes, zeroed, &memory); }));
  return dense(device, Memory(memory), std::move(element), shape);
}

bool Array::isEmpty() const {
  return std::ranges::any_of(axes, [](Axis axis) { return axis.size == 0; });
}

bool Array::isDense() const {
  if (isEmpty())
    return true;
  // Vulkan has no way to hand a program a part of a buffer.
  if (isOn(Device::Kind::Vulkan) && address != 0)
    return false;
  int64_t stride = elementType().size;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (axis->size > 1 && axis->stride != stride)
      return false;
    stride *= axis->size;
  }
  return true;
}

bool Array::isAddressable() const {
  const Element &type = elementType();
  if (isEmpty() || type.size == 0)
    return true;
  int64_t unit = isOn(Device::Kind::Vulkan) ? type.size : type.alignment;
  return type.isNative && address % unit == 0 && std::ranges::all_of(axes, [&](Axis axis) {
           return axis.size == 1 || axis.stride == type.size || axis.stride % type.size == 0;
         });
}

Extent Array::extent() const {
  if (isEmpty())
    return {address, address};
  Extent extent = {address, address + elementType().size};
  for (Axis axis : axes)
    (axis.stride < 0 ? extent.low : extent.high) += axis.stride * (axis.size - 1);
  return extent;
}

bool Array::mayOverlap(const Array &other) const {
  if (gpu != other.gpu || (isOn(Device::Kind::Vulkan) && memory.get() != other.memory.get()))
    return false;
  Extent mine = extent(), theirs = other.extent();
  return std::max(mine.low, theirs.low) < std::min(mine.high, theirs.high);
}

void Array::read(intptr_t start, void *host, uint64_t bytes) const {
  uint64_t offset = start - memory.address();
  check(withoutGil([&] { return sarekReadMemory(memory.get(), offset, host, bytes); }));
}

void Array::write(intptr_t start, const void *host, uint64_t bytes) const {
  uint64_t offset = start - memory.address();
  check(withoutGil([&] { return sarekWriteMemory(memory.get(), offset, host, bytes); }));
}

nb::object Array::toPython() && {
  nb::object object = nb::inst_alloc(hooks().arrayClass);
  new (nb::inst_ptr<Array>(object)) Array(std::move(*this));
  nb::inst_mark_ready(object);
  return object;
}

} // namespace sarek::python
