// Devices, and the arrays that lie on them.
#ifndef SAREK_PYTHON_ARRAY_H
#define SAREK_PYTHON_ARRAY_H

#include "Bridge.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sarek::python {

/// The package keeps each device that it hands out for good, so arrays may point at one.
struct Device {
  enum class Kind { Host, Cuda, Vulkan };

  explicit Device(const char *name);
  Device(const Device &) = delete;
  ~Device() { sarekReleaseDevice(handle); }

  static Device &cuda(int ordinal);
  /// That of the innermost `with sk.device`, or else "auto".
  static Device &current();

  void synchronize();

  SarekDevice *handle = nullptr;
  Kind kind = Kind::Host;
  int ordinal = 0;
};

/// What a call needs to know about a dtype.
struct Element {
  static const Element &of(nb::handle object) { return *nb::inst_ptr<Element>(object); }

  nb::object dtype;
  /// Stands for the element's type in a key. Byte order and padding do not change it.
  nb::object token;
  int64_t size;
  int64_t alignment;
  /// Whether its bytes lie as compiled code expects.
  bool isNative;
};

/// The `Element` for a NumPy dtype.
nb::object elementOfDtype(nb::handle dtype);

/// One reference to a SarekMemory, or nothing.
class Memory {
public:
  Memory() = default;
  /// Takes over a reference.
  explicit Memory(SarekMemory *handle) : handle(handle) {}
  Memory(const Memory &other) : handle(other.handle) {
    if (handle)
      sarekRetainMemory(handle);
  }
  Memory(Memory &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  Memory &operator=(Memory other) noexcept {
    std::swap(handle, other.handle);
    return *this;
  }
  ~Memory() { sarekReleaseMemory(handle); }

  SarekMemory *get() const { return handle; }
  /// 0 on Vulkan, which has no addresses.
  intptr_t address() const { return reinterpret_cast<intptr_t>(sarekMemoryAddress(handle)); }

private:
  SarekMemory *handle = nullptr;
};

/// The addresses from `low` up to `high`.
struct Extent {
  intptr_t low, high;
};

struct Axis {
  int64_t size;
  /// In bytes.
  int64_t stride;
};

/// A strided view of memory: the base of `sk.Array`, and the form that every argument is put in.
struct Array {
  /// All of `memory`, in row-major order.
  static Array dense(Device &device, Memory memory, nb::object element,
                     std::span<const int64_t> shape);
  static Array allocate(Device &device, nb::handle dtype, std::span<const int64_t> shape,
                        bool zeroed);

  const Element &elementType() const { return Element::of(element); }
  bool isOn(Device::Kind kind) const { return (gpu ? gpu->kind : Device::Kind::Host) == kind; }
  bool isEmpty() const;
  /// Whether a program can take it as one value of its rank.
  bool isDense() const;
  /// Whether a program can use its bytes where they lie.
  bool isAddressable() const;
  /// The bytes from its lowest element to the end of its highest.
  Extent extent() const;
  bool mayOverlap(const Array &other) const;

  /// These copy between the host and a GPU array's memory, from the address `start`.
  void read(intptr_t start, void *host, uint64_t bytes) const;
  void write(intptr_t start, const void *host, uint64_t bytes) const;

  /// As an `sk.Array`.
  nb::object toPython() &&;

  /// Null for the host.
  Device *gpu = nullptr;
  /// What keeps the bytes alive: `memory` on a GPU, and either of them on the host.
  Memory memory;
  nb::object owner;
  /// Of an argument: the Python value that it was made from.
  nb::object source;
  /// Of the first element.
  intptr_t address = 0;
  nb::object element;
  std::vector<Axis> axes;
  bool isReadOnly = false;
  /// A scalar result, which is a value and not a place.
  bool isScalar = false;
};

} // namespace sarek::python

#endif // SAREK_PYTHON_ARRAY_H
