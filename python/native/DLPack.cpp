#include "DLPack.h"

#include <nanobind/ndarray.h>

#include <atomic>
#include <memory>
#include <unordered_map>

namespace sarek::python {
namespace {

using Tensor = nb::dlpack::dltensor;

/// DLManagedTensor.
struct Unversioned {
  static constexpr const char *name = "dltensor", *usedName = "used_dltensor";

  Tensor tensor;
  void *context;
  void (*deleter)(Unversioned *);
};

/// DLManagedTensorVersioned.
struct Versioned {
  static constexpr const char *name = "dltensor_versioned", *usedName = "used_dltensor_versioned";
  static constexpr uint64_t readOnly = 1, copied = 2;

  uint32_t major = 1, minor = 0;
  void *context;
  void (*deleter)(Versioned *);
  uint64_t flags = 0;
  Tensor tensor;
};

/// Holds a producer's memory until the device has finished with it.
struct Import {
  nb::object owner;
  Import *next = nullptr;
};

/// The runtime adds to this list from any thread, without the GIL.
std::atomic<Import *> finishedImports;

void finishImport(void *context) {
  auto *import = static_cast<Import *>(context);
  import->next = finishedImports.load();
  while (!finishedImports.compare_exchange_weak(import->next, import)) {
  }
}

template <typename Managed>
void callDeleter(void *pointer) noexcept {
  if (auto *managed = static_cast<Managed *>(pointer); managed->deleter)
    managed->deleter(managed);
}

/// Moves the duty of calling the deleter from `capsule` to `owner`.
template <typename Managed>
Managed *consume(nb::handle capsule, nb::object &owner) {
  if (!PyCapsule_IsValid(capsule.ptr(), Managed::name))
    return nullptr;
  auto *managed = static_cast<Managed *>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  owner = nb::capsule(managed, [](void *pointer) noexcept {
    nb::error_scope keepsPendingException;
    callDeleter<Managed>(pointer);
  });
  PyCapsule_SetName(capsule.ptr(), Managed::usedName);
  return managed;
}

[[noreturn]] void refuse(const std::string &message) { throw nb::buffer_error(message.c_str()); }

nb::object elementOf(nb::dlpack::dtype type) {
  static auto &known = *new std::unordered_map<uint32_t, nb::object>;
  uint32_t key = type.code | type.bits << 8 | uint32_t(type.lanes) << 16;
  if (auto found = known.find(key); found != known.end())
    return found->second;
  nb::object element = elementOfDtype(hooks().dtypeOfDLPack(type.code, type.bits, type.lanes));
  known.emplace(key, element);
  return element;
}

Device *gpuOf(nb::dlpack::device device) {
  switch (device.device_type) {
  case nb::device::cpu::value:
  case nb::device::cuda_host::value:
  case nb::device::rocm_host::value:
    return nullptr;
  case nb::device::cuda::value:
  case nb::device::cuda_managed::value:
    return &Device::cuda(device.device_id);
  default:
    refuse("arrays on DLPack's device type " + std::to_string(device.device_type) +
           " are not supported");
  }
}

void describe(const Tensor &tensor, Array &array) {
  array.gpu = gpuOf(tensor.device);
  array.element = elementOf(tensor.dtype);
  array.address = reinterpret_cast<intptr_t>(tensor.data) + tensor.byte_offset;
  array.axes.resize(tensor.ndim);
  int64_t size = array.elementType().size, denseStride = 1;
  for (int axis = tensor.ndim; axis-- > 0; denseStride *= tensor.shape[axis]) {
    uint64_t stride = tensor.strides ? tensor.strides[axis] : denseStride;
    array.axes[axis] = {tensor.shape[axis], int64_t(stride * size)};
  }
}

/// The work on a GPU may outlast the call, so the runtime says when the owner can go.
void handOwnerToDevice(Array &array) {
  auto import = std::make_unique<Import>(Import{std::move(array.owner)});
  auto [low, high] = array.extent();
  SarekMemory *memory = nullptr;
  check(sarekWrapMemory(array.gpu->handle, reinterpret_cast<void *>(low), high - low, finishImport,
                        import.get(), &memory));
  static_cast<void>(import.release());
  array.memory = Memory(memory);
}

template <typename Managed>
struct Export {
  Managed managed;
  nb::object array;
  std::vector<int64_t> shape, strides;
};

template <typename Managed>
nb::object makeCapsule(nb::handle object, uint8_t typeCode, Managed managed) {
  const Array &array = *nb::inst_ptr<Array>(object);
  int64_t size = array.elementType().size;
  auto *exported = new Export<Managed>{managed, nb::borrow(object)};
  for (Axis axis : array.axes) {
    exported->shape.push_back(axis.size);
    exported->strides.push_back(axis.stride / size);
  }

  Tensor &tensor = exported->managed.tensor;
  tensor.data = array.isEmpty() ? nullptr : reinterpret_cast<void *>(array.address);
  tensor.device = array.gpu ? nb::dlpack::device{nb::device::cuda::value, array.gpu->ordinal}
                            : nb::dlpack::device{nb::device::cpu::value, 0};
  tensor.ndim = int32_t(array.axes.size());
  tensor.dtype = {typeCode, uint8_t(8 * size), 1};
  tensor.shape = exported->shape.data();
  tensor.strides = exported->strides.data();

  exported->managed.context = exported;
  // A consumer may call this from any thread, and after the interpreter has gone.
  exported->managed.deleter = [](Managed *self) {
    if (!Py_IsInitialized())
      return;
    if (nb::gil_scoped_acquire gil; gil)
      delete static_cast<Export<Managed> *>(self->context);
  };
  return nb::steal(PyCapsule_New(&exported->managed, Managed::name, [](PyObject *capsule) {
    nb::error_scope keepsPendingException;
    if (PyCapsule_IsValid(capsule, Managed::name))
      callDeleter<Managed>(PyCapsule_GetPointer(capsule, Managed::name));
  }));
}

} // namespace

Array fromCapsule(nb::handle capsule) {
  Array array;
  if (auto *versioned = consume<Versioned>(capsule, array.owner)) {
    if (versioned->major != 1)
      refuse("DLPack " + std::to_string(versioned->major) + " is not supported");
    // A write to the producer's copy would be lost.
    array.isReadOnly = versioned->flags & (Versioned::readOnly | Versioned::copied);
    describe(versioned->tensor, array);
  } else if (auto *unversioned = consume<Unversioned>(capsule, array.owner)) {
    describe(unversioned->tensor, array);
  } else {
    refuse("__dlpack__ did not give an unused DLPack capsule");
  }
  if (array.gpu)
    handOwnerToDevice(array);
  return array;
}

void returnFinishedImports() {
  if (!finishedImports.load(std::memory_order_relaxed))
    return;
  for (Import *import = finishedImports.exchange(nullptr); import;)
    delete std::exchange(import, import->next);
}

nb::object toCapsule(nb::handle array, uint8_t typeCode, bool versioned, bool isCopy) {
  if (!versioned)
    return makeCapsule(array, typeCode, Unversioned());
  Versioned managed = {};
  managed.flags = (nb::inst_ptr<Array>(array)->isReadOnly ? Versioned::readOnly : 0) |
                  (isCopy ? Versioned::copied : 0);
  return makeCapsule(array, typeCode, managed);
}

} // namespace sarek::python
