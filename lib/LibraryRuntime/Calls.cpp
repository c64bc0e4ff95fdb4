// A library's buffers and calls, in terms of the C interface.
#include "LibraryRuntime/Library.h"

#include <algorithm>
#include <cstring>

using namespace sarek;
using namespace sarek::library;
using runtime::ErrorKind;
using Kind = ValueLayout::Kind;

using Memory = std::unique_ptr<SarekMemory, Releaser<sarekReleaseMemory>>;

namespace {

/// An array of any type is `struct { T *data; int64_t shape[rank]; NAME_buffer *buffer; }`: as many
/// slots as the C interface gives it, and then one more.
struct Array {
  static Array read(const void *from, const ValueLayout &layout, SarekSlot *slots) {
    Array array;
    const auto *bytes = static_cast<const char *>(from);
    size_t rank = layout.shape.size();
    std::memcpy(&array.data, bytes, sizeof(SarekSlot));
    std::memcpy(slots + 1, bytes + sizeof(SarekSlot), rank * sizeof(SarekSlot));
    std::memcpy(&array.buffer, bytes + (1 + rank) * sizeof(SarekSlot), sizeof(SarekSlot));
    return array;
  }

  void write(void *to, const ValueLayout &layout, const SarekSlot *slots) const {
    auto *bytes = static_cast<char *>(to);
    size_t rank = layout.shape.size();
    std::memcpy(bytes, &data, sizeof(SarekSlot));
    std::memcpy(bytes + sizeof(SarekSlot), slots + 1, rank * sizeof(SarekSlot));
    std::memcpy(bytes + (1 + rank) * sizeof(SarekSlot), &buffer, sizeof(SarekSlot));
  }

  char *data = nullptr;
  SarekMemory *buffer = nullptr;
};

class Call {
public:
  Call(SarekDevice &device, SarekProgram &program)
      : device(device), program(program),
        isCpu(device.device->info().kind == runtime::DeviceKind::Cpu),
        slots(program.argumentSlots + program.resultSlots) {}

  SarekError *run(const void *const *arguments, void *const *results) {
    SarekSlot *next = slots.data();
    for (size_t position = 0; position < program.argumentTypes.size(); ++position) {
      if (SarekError *error = take(position, arguments[position], next))
        return error;
      next += sarekSlotCount(&program.argumentTypes[position]);
    }
    if (SarekError *error = sarekRun(&program, slots.data(), program.argumentSlots, next,
                                     program.resultSlots, nullptr))
      return error;

    SarekError *error = isCpu ? nullptr : finishOnGpu();
    for (size_t position = 0; position < program.resultTypes.size(); ++position) {
      give(program.signature.results[position], next, error ? nullptr : results[position]);
      next += sarekSlotCount(&program.resultTypes[position]);
    }
    return error;
  }

private:
  /// The caller's memory, and the buffer that stands for it during the call.
  struct HostArray {
    char *data;
    uint64_t bytes;
    bool isMemRef;
    Memory buffer;
  };

  SarekError *refuse(size_t position, const std::string &fault) const {
    return capi::wrap(runtime::Error{"argument " + std::to_string(position + 1) + " is a " +
                                         program.signature.arguments[position].type + ", but " +
                                         fault,
                                     ErrorKind::Value});
  }

  char *hostAddress(const SarekMemory *buffer) const {
    return isCpu ? static_cast<char *>(sarekMemoryAddress(buffer)) : nullptr;
  }

  SarekError *take(size_t position, const void *value, SarekSlot *to) {
    const ValueLayout &layout = program.signature.arguments[position];
    if (layout.kind == Kind::Element) {
      std::memcpy(to, value, layout.element.size);
      return nullptr;
    }
    Array array = Array::read(value, layout, to);
    if (array.buffer) {
      to->memory = array.buffer;
      return array.data && array.data != hostAddress(array.buffer)
                 ? refuse(position, "it has a buffer, and data that lies elsewhere")
                 : nullptr;
    }

    // sarekRun refuses a negative size.
    std::span sizes(to + 1, layout.shape.size());
    bool isEmpty = std::ranges::any_of(sizes, [](SarekSlot slot) { return slot.size <= 0; });
    auto bytes = static_cast<int64_t>(isEmpty ? 0 : layout.element.size);
    for (SarekSlot slot : sizes)
      if (__builtin_mul_overflow(bytes, slot.size, &bytes))
        return refuse(position, "its size in bytes does not fit in 64 bits");
    if (!array.data && !isEmpty)
      return refuse(position, "it has neither data nor a buffer");
    return takeHostArray(position,
                         {array.data, static_cast<uint64_t>(bytes), layout.kind == Kind::MemRef},
                         to->memory);
  }

  SarekError *takeHostArray(size_t position, HostArray array, SarekMemory *&buffer) {
    for (const HostArray &other : hostArrays) {
      if (isCpu || !array.isMemRef || !other.isMemRef ||
          std::max(array.data, other.data) >=
              std::min(array.data + array.bytes, other.data + other.bytes))
        continue;
      if (array.data != other.data || array.bytes != other.bytes)
        return refuse(position, "it overlaps a part of another, and each has to be copied to " +
                                    device.device->info().name);
      buffer = other.buffer.get();
      return nullptr;
    }

    if (SarekError *error =
            isCpu ? sarekWrapMemory(&device, array.data, array.bytes, nullptr, nullptr, &buffer)
                  : sarekAllocateMemory(&device, array.bytes, /*zeroed=*/false, &buffer))
      return error;
    array.buffer.reset(buffer);
    const HostArray &kept = hostArrays.emplace_back(std::move(array));
    return isCpu ? nullptr : sarekWriteMemory(buffer, 0, kept.data, kept.bytes);
  }

  SarekError *finishOnGpu() {
    for (const HostArray &array : hostArrays)
      if (array.isMemRef)
        if (SarekError *error = sarekReadMemory(array.buffer.get(), 0, array.data, array.bytes))
          return error;
    return sarekSynchronize(&device);
  }

  /// With no place for it, the result is dropped.
  void give(const ValueLayout &layout, const SarekSlot *from, void *place) const {
    if (layout.kind == Kind::Element) {
      if (place)
        std::memcpy(place, from, layout.element.size);
    } else if (place) {
      Array{hostAddress(from->memory), from->memory}.write(place, layout, from);
    } else {
      sarekReleaseMemory(from->memory);
    }
  }

  SarekDevice &device;
  SarekProgram &program;
  bool isCpu;
  /// Those of the arguments, and then those of the results.
  std::vector<SarekSlot> slots;
  std::vector<HostArray> hostArrays;
};

} // namespace

extern "C" {

/// `arguments` and `results` point to values of the types that the library's header declares.
Failure *sarekLibraryCall(OpenDevice *device, uint32_t function, const void *const *arguments,
                          void *const *results) {
  if (Failure *failure = resolve(device))
    return failure;
  auto &program = device->programs[function];
  return toFailure(program ? Call(*device->handle, **program).run(arguments, results)
                           : capi::wrap(program.error()));
}

Failure *sarekLibraryNew(OpenDevice *device, size_t bytes, SarekMemory **buffer) {
  if (SarekError *error = capi::checkGiven({}, buffer))
    return toFailure(error);
  if (Failure *failure = resolve(device))
    return failure;
  return toFailure(sarekAllocateMemory(device->handle.get(), bytes, /*zeroed=*/true, buffer));
}

Failure *sarekLibraryWrap(OpenDevice *device, void *address, size_t bytes, SarekMemory **buffer) {
  if (SarekError *error = capi::checkGiven({}, buffer))
    return toFailure(error);
  if (Failure *failure = resolve(device))
    return failure;
  return toFailure(sarekWrapMemory(device->handle.get(), address, bytes, nullptr, nullptr, buffer));
}

Failure *sarekLibraryRead(SarekMemory *buffer, size_t offset, void *host, size_t bytes) {
  SarekError *error = capi::checkGiven({{"the buffer", buffer}});
  return toFailure(error ? error : sarekReadMemory(buffer, offset, host, bytes));
}

Failure *sarekLibraryWrite(SarekMemory *buffer, size_t offset, const void *host, size_t bytes) {
  SarekError *error = capi::checkGiven({{"the buffer", buffer}});
  return toFailure(error ? error : sarekWriteMemory(buffer, offset, host, bytes));
}

void *sarekLibraryAddress(SarekMemory *buffer) {
  if (!buffer)
    return nullptr;
  // The caller may use the address in any stream, until it frees the buffer.
  sarekReleaseError(sarekExportMemory(buffer, nullptr));
  return sarekMemoryAddress(buffer);
}

} // extern "C"
