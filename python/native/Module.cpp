// The module `sarek._native`. `_native.pyi` says what each name is for.
#include "DLPack.h"
#include "Program.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

namespace sarek::python {
namespace {

using Sizes = std::vector<int64_t>;

nb::tuple gather(const Array &array, int64_t Axis::*member) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(array.axes.size()));
  for (size_t axis = 0; axis < array.axes.size(); ++axis)
    PyTuple_SET_ITEM(tuple.ptr(), axis, PyLong_FromLongLong(array.axes[axis].*member));
  return tuple;
}

void bindDevices(nb::module_ &module) {
  nb::class_<Device>(module, "Device")
      .def(nb::init<const char *>())
      .def_prop_ro("name", [](Device &self) { return sarekDeviceName(self.handle); })
      .def_prop_ro("description", [](Device &self) { return sarekDeviceDescription(self.handle); })
      .def("synchronize", [](Device &self) {
        self.synchronize();
        returnFinishedImports();
      });
  module.def("current_device", &Device::current, nb::rv_policy::reference);
  module.def("device_names", [] {
    std::vector<const char *> names;
    withoutGil([&] {
      while (const char *name = sarekListDevice(names.size()))
        names.push_back(name);
      return nullptr;
    });
    return names;
  });
}

nb::object viewOf(Array array, intptr_t address, const Sizes &shape, const Sizes &strides,
                  nb::handle dtype) {
  array.address = address;
  array.element = elementOfDtype(dtype);
  array.isScalar = false;
  array.axes.resize(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    array.axes[axis] = {shape[axis], strides.at(axis)};
  return std::move(array).toPython();
}

void bindArrays(nb::module_ &module) {
  nb::class_<Element>(module, "Element")
      .def(nb::init<nb::object, nb::object, int64_t, int64_t, bool>());
  module.def("element", elementOfDtype);

  nb::class_<Array>(module, "Array", nb::is_weak_referenceable())
      .def_prop_ro("dtype", [](const Array &self) { return self.elementType().dtype; })
      .def_prop_ro("shape", [](const Array &self) { return gather(self, &Axis::size); })
      .def_prop_ro("strides", [](const Array &self) { return gather(self, &Axis::stride); })
      .def_prop_ro(
          "_gpu", [](const Array &self) { return self.gpu; }, nb::rv_policy::reference)
      .def_prop_ro("_source",
                   [](const Array &self) { return self.source ? self.source : nb::none(); })
      .def_ro("_address", &Array::address)
      .def_ro("_is_read_only", &Array::isReadOnly)
      .def_ro("_is_scalar", &Array::isScalar)
      .def("_is_dense", &Array::isDense)
      .def("_is_addressable", &Array::isAddressable)
      .def("_may_overlap", &Array::mayOverlap)
      .def("_extent",
           [](const Array &self) { return std::pair(self.extent().low, self.extent().high); })
      .def("_view", viewOf)
      .def("_read", [](const Array &self, intptr_t start, intptr_t host,
                       uint64_t bytes) { self.read(start, reinterpret_cast<void *>(host), bytes); })
      .def("_write",
           [](const Array &self, intptr_t start, intptr_t host, uint64_t bytes) {
             self.write(start, reinterpret_cast<void *>(host), bytes);
           })
      .def("_share",
           [](const Array &self, intptr_t stream) {
             check(withoutGil([&] {
               return sarekExportMemory(self.memory.get(), reinterpret_cast<void *>(stream));
             }));
           })
      .def("_capsule", toCapsule);

  module.def("allocate", [](Device &device, const Sizes &shape, nb::handle dtype, bool zeroed) {
    return Array::allocate(device, dtype, shape, zeroed).toPython();
  });
  module.def("view", [](nb::handle value) {
    Arguments arguments;
    arguments.add(value);
    if (arguments.arrays.size() != 1)
      throw nb::type_error("expected an array");
    return std::move(arguments.arrays.front()).toPython();
  });
}

/// As a `Layout` of `_native.pyi`.
nb::tuple describe(const SarekType *type) {
  nb::list shape, parts;
  for (size_t dimension = 0; dimension < sarekTypeRank(type); ++dimension)
    shape.append(sarekTypeDimension(type, dimension));
  for (size_t part = 0; part < sarekPartCount(type); ++part)
    parts.append(nb::make_tuple(sarekPartName(type, part), sarekPartOffset(type, part),
                                describe(sarekPartType(type, part))));
  return nb::make_tuple(int(sarekTypeKind(type)), sarekTypeSize(type), shape, parts);
}

nb::list describeAll(const Program &program,
                     const SarekType *(*typeAt)(const SarekProgram *, size_t)) {
  nb::list types;
  while (const SarekType *type = typeAt(program.handle, types.size()))
    types.append(describe(type));
  return types;
}

void bindCalls(nb::module_ &module) {
  nb::enum_<Node>(module, "Node")
      .value("SCALAR", Node::Scalar)
      .value("ARRAY", Node::Array)
      .value("STATIC", Node::Static)
      .value("TUPLE", Node::Tuple)
      .value("SPLIT", Node::Split)
      .value("KEYWORD", Node::Keyword);
  module.attr("DENSE") = int(Dense);
  module.attr("READ_ONLY") = int(ReadOnly);
  module.attr("COUNT_UNIT") = countUnit;
  module.attr("UNKNOWN_STREAM") = unknownStream;

  nb::enum_<Handling>(module, "Handling")
      .value("NUMPY_ARRAY", Handling::NumPyArray)
      .value("NUMPY_SCALAR", Handling::NumPyScalar)
      .value("SAREK_ARRAY", Handling::SarekArray)
      .value("FOREIGN", Handling::Foreign)
      .value("SPLIT", Handling::Split);

  nb::enum_<Output::Form>(module, "Form")
      .value("ARRAY", Output::Form::Array)
      .value("SCALAR", Output::Form::Scalar)
      .value("BOOL", Output::Form::Bool)
      .value("INT", Output::Form::Int)
      .value("FLOAT", Output::Form::Float)
      .value("BYTES", Output::Form::Bytes);
  nb::class_<Output>(module, "Output")
      .def(nb::init<Output::Form, nb::object>(), nb::arg("form"), nb::arg("element") = nb::none());

  nb::class_<Program>(module, "Program")
      .def(nb::init<Device &, const nb::list &, const char *, bool>())
      .def_prop_ro("is_cached", [](const Program &self) { return sarekIsCached(self.handle); })
      .def_prop_ro("arguments",
                   [](const Program &self) { return describeAll(self, sarekArgumentType); })
      .def_prop_ro("results",
                   [](const Program &self) { return describeAll(self, sarekResultType); });

  module.def("call", call);
  module.def("key_of", [](nb::handle table, const nb::tuple &positional, const nb::dict &keywords) {
    Arguments arguments;
    arguments.addCall(table, positional, keywords);
    return arguments.takeKey();
  });
}

void setHooks(const nb::kwargs &given) {
  hooks() = {.arrayClass = given["array_class"],
             .chosenDevice = given["chosen_device"],
             .openDevice = given["open_device"],
             .elementOfDtype = given["element_of_dtype"],
             .dtypeOfDLPack = given["dtype_of_dlpack"],
             .handlingOf = given["handling_of"],
             .staticType = given["static_type"],
             .stage = given["stage"],
             .exceptionFor = given["exception_for"]};
}

} // namespace
} // namespace sarek::python

NB_MODULE(_native, module) {
  using namespace sarek::python;
  // Devices, and the tables of known types, are kept until the process ends.
  nb::set_leak_warnings(false);
  bindDevices(module);
  bindArrays(module);
  bindCalls(module);
  module.def("set_hooks", setHooks);
}
