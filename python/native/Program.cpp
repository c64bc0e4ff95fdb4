#include "Program.h"

namespace sarek::python {
namespace {

/// A run's arguments, and the references that they need.
class Slots {
public:
  Slots(Device &device, const Arguments &arguments) : device(device) {
    values.reserve(4 * arguments.leaves.size());
    parts.reserve(arguments.arrays.size());
    for (const Arguments::Leaf &leaf : arguments.leaves) {
      if (leaf.array < 0)
        values.push_back(leaf.scalar);
      else if (leaf.isDense)
        addDense(arguments.arrays[leaf.array]);
      else
        addStrided(arguments.arrays[leaf.array]);
    }
  }

  std::vector<SarekSlot> values;

private:
  void addDense(const Array &array) {
    addMemory(array, array.extent());
    for (Axis axis : array.axes)
      values.push_back({.size = axis.size});
  }

  /// A flat buffer, and then the offset, sizes and strides, in elements.
  void addStrided(const Array &array) {
    Extent extent = array.extent();
    if (array.isOn(Device::Kind::Vulkan))
      extent.low = 0;
    int64_t size = std::max<int64_t>(array.elementType().size, 1);
    addMemory(array, extent);
    values.push_back({.size = (extent.high - extent.low) / size});
    values.push_back({.size = (array.address - extent.low) / size});
    for (Axis axis : array.axes)
      values.push_back({.size = axis.size});
    for (Axis axis : array.axes)
      values.push_back({.size = axis.size > 1 ? axis.stride / size : 0});
  }

  void addMemory(const Array &array, Extent extent) {
    SarekMemory *memory = array.memory.get();
    // A part of a GPU's memory needs no keeping alive: the whole is reused only after this run.
    bool isPart = array.isOn(Device::Kind::Cuda) && extent.low != array.memory.address();
    if (!array.gpu || isPart) {
      check(sarekWrapMemory(device.handle, reinterpret_cast<void *>(extent.low),
                            extent.high - extent.low, nullptr, nullptr, &memory));
      parts.emplace_back(memory);
    }
    values.push_back({.memory = memory});
  }

  Device &device;
  std::vector<Memory> parts;
};

/// Runs the signal handlers. `context` is where the thread's state is kept while it runs.
bool isInterrupted(void *context) {
  retakeGil(static_cast<PyThreadState *>(context));
  bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
  PyEval_SaveThread();
  return raised;
}

} // namespace

Program::Program(Device &device, const nb::list &sources, const char *entry, bool unchecked)
    : device(device) {
  std::vector<SarekSource> files;
  for (nb::handle source : sources) {
    auto name = nb::cast<nb::bytes>(source[0]), bytes = nb::cast<nb::bytes>(source[1]);
    files.push_back({name.c_str(), bytes.data(), bytes.size()});
  }
  check(withoutGil([&] {
    return sarekCompile(device.handle, files.data(), files.data() + 1, files.size() - 1, entry,
                        unchecked ? SarekUnchecked : 0, &handle);
  }));
  for (size_t position = 0; position < sarekResultCount(handle); ++position) {
    const SarekType *type = sarekResultType(handle, position);
    SarekTypeKind kind = sarekTypeKind(type);
    resultLayout.push_back({resultSlots, sarekTypeRank(type), sarekTypeSize(type),
                            kind == SarekTypeTensor || kind == SarekTypeMemRef});
    resultSlots += sarekSlotCount(type);
  }
}

Program::~Program() {
  withoutGil([&] {
    sarekReleaseProgram(handle);
    return nullptr;
  });
}

SarekError *Program::run(const Arguments &arguments, const nb::tuple &outputs,
                         nb::tuple &results) const {
  if (outputs.size() != resultLayout.size())
    throw nb::value_error("the program has another number of results than was expected");
  Slots given(device, arguments);
  std::vector<SarekSlot> slots(resultSlots);
  SarekInterrupt interrupt = {isInterrupted, PyThreadState_Get()};
  if (SarekError *error = withoutGil([&] {
        return sarekRun(handle, given.values.data(), given.values.size(), slots.data(),
                        slots.size(), &interrupt);
      }))
    return error;

  std::vector<Memory> memories;
  memories.reserve(resultLayout.size());
  for (const Result &result : resultLayout)
    memories.emplace_back(result.isArray ? slots[result.slot].memory : nullptr);
  // A signal handler may have raised just as the run ended.
  if (PyErr_Occurred())
    throw nb::python_error();

  results = nb::steal<nb::tuple>(PyTuple_New(resultLayout.size()));
  for (size_t position = 0; position < resultLayout.size(); ++position) {
    const Result &result = resultLayout[position];
    const Output &output = *nb::inst_ptr<Output>(PyTuple_GET_ITEM(outputs.ptr(), position));
    nb::object value = convert(result, output, &slots[result.slot], memories[position], arguments);
    PyTuple_SET_ITEM(results.ptr(), position, value.release().ptr());
  }
  return nullptr;
}

nb::object Program::convert(const Result &result, const Output &output, const SarekSlot *slots,
                            const Memory &memory, const Arguments &arguments) const {
  switch (output.form) {
  case Output::Form::Bool:
    return nb::bool_(slots->i1);
  case Output::Form::Int:
    return nb::int_(slots->i64);
  case Output::Form::Float:
    return nb::float_(slots->f64);
  case Output::Form::Bytes:
    return nb::bytes(slots, result.size);
  case Output::Form::Scalar:
  case Output::Form::Array:
    break;
  }

  Array array;
  bool isScalar = output.form == Output::Form::Scalar;
  if (result.isArray) {
    std::span shape(&slots[1].size, isScalar ? 0 : result.rank);
    array = Array::dense(device, memory, output.element, shape);
    // A memref result may be an argument, which then has to live as long.
    for (const Array &argument : arguments.arrays)
      if (array.mayOverlap(argument))
        array.owner = Array(argument).toPython();
  } else {
    nb::bytearray storage(slots, sizeof(SarekSlot));
    array.address = reinterpret_cast<intptr_t>(storage.data());
    array.owner = std::move(storage);
    array.element = output.element;
  }
  array.isScalar = isScalar;
  return std::move(array).toPython();
}

} // namespace sarek::python
