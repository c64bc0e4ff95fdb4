// sarekRun: from the caller's slots to those of compiled code, and back. It checks all that the
// code relies on.
#include "CAPI/Handles.h"

#include <algorithm>
#include <cstring>
#include <memory_resource>

using namespace sarek;
using namespace sarek::capi;
using namespace sarek::runtime;
using Kind = ValueLayout::Kind;
using std::to_string;

static_assert(sizeof(SarekSlot) == sizeof(uint64_t));

/// UINT64_MAX if that overflows.
static uint64_t bytesOf(const ValueLayout &array, const SarekSlot *sizes) {
  uint64_t bytes = array.element.size;
  for (size_t dimension = 0; dimension < array.shape.size(); ++dimension)
    if (__builtin_mul_overflow(bytes, sizes[dimension].size, &bytes))
      bytes = UINT64_MAX;
  return bytes;
}

/// What is wrong with an array argument, if anything.
static std::string faultIn(const ValueLayout &array, const SarekSlot *slots, const Device &device) {
  const SarekBuffer *buffer = unwrap(slots[0].memory);
  if (!buffer)
    return "its memory is null";
  const DeviceInfo &its = buffer->device->info(), &ours = device.info();
  if (&its != &ours && !(its.kind == DeviceKind::Cpu && ours.kind == DeviceKind::Cpu))
    return its.name == ours.name ? "its memory is from another opening of " + its.name
                                 : "its memory is on " + its.name + ", not " + ours.name;
  for (size_t dimension = 0; dimension < array.shape.size(); ++dimension) {
    int64_t size = slots[1 + dimension].size, stated = array.shape[dimension];
    if (size < 0 || (stated != ValueLayout::dynamic && size != stated))
      return "its dimension " + to_string(dimension) + " has size " + to_string(size);
  }
  uint64_t bytes = bytesOf(array, slots + 1);
  if (bytes > buffer->bytes)
    return "its sizes need more than the " + to_string(buffer->bytes) + " bytes of its memory";
  if (bytes > 0 && reinterpret_cast<uintptr_t>(buffer->block.address) % array.element.alignment)
    return "its address is not a multiple of " + to_string(array.element.alignment);
  return {};
}

namespace {

class Run {
public:
  explicit Run(SarekProgram &program) : program(program), device(*program.device) {
    arguments.reserve(program.loweredArgumentSlots);
    bufferSlots.reserve(program.argumentTypes.size());
    arrays.reserve(program.argumentTypes.size());
  }

  Result<> takeArguments(const SarekSlot *slots) {
    for (size_t position = 0; position < program.argumentTypes.size(); ++position) {
      if (Result<> taken = take(position, slots); !taken)
        return taken;
      slots += sarekSlotCount(&program.argumentTypes[position]);
    }
    return setTensorsApart();
  }

  Result<> start(Interrupt interrupt) {
    results.resize(program.loweredResultSlots);
    return program.start(arguments, bufferSlots, results, interrupt);
  }

  Result<> giveResults(SarekSlot *slots) {
    std::pmr::vector<SarekSlot *> given(&memory);
    Result<> outcome;
    const uint64_t *lowered = results.data();
    for (size_t position = 0; position < program.resultTypes.size(); ++position) {
      const ValueLayout &value = program.signature.results[position];
      // After a failure, this goes on only to drop the references.
      Buffer buffer = value.isInBuffer() ? Buffer::adopt(*lowered) : Buffer();
      if (outcome)
        outcome = give(value, std::move(buffer), lowered, slots);
      if (outcome && value.kind != Kind::Element)
        given.push_back(slots);
      lowered += value.slotCount();
      slots += sarekSlotCount(&program.resultTypes[position]);
    }
    if (!outcome)
      for (SarekSlot *slot : given)
        sarekReleaseMemory(std::exchange(slot->memory, nullptr));
    return outcome;
  }

private:
  struct Array {
    bool overlaps(const Array &other) const {
      return std::max(start, other.start) < std::min(start + bytes, other.start + other.bytes);
    }

    uint32_t slot;
    uintptr_t start;
    uint64_t bytes;
    bool isMemRef;
  };

  Result<> take(size_t position, const SarekSlot *slots) {
    const ValueLayout &value = program.signature.arguments[position];
    if (!value.isInBuffer()) {
      arguments.push_back(slots->i64);
      return {};
    }

    uint32_t slot = bufferSlots.emplace_back(arguments.size());
    if (value.kind == Kind::Element) {
      Result<Buffer> buffer = holdAggregate(slots, value.element.size);
      if (!buffer)
        return buffer.error();
      arguments.push_back(keep(std::move(*buffer)));
    } else {
      if (std::string fault = faultIn(value, slots, device); !fault.empty())
        return Error{"argument " + to_string(position + 1) + " is a " + value.type + ", but " +
                         fault,
                     ErrorKind::Value};
      arrays.push_back({slot, reinterpret_cast<uintptr_t>(unwrap(slots->memory)->block.address),
                        bytesOf(value, slots + 1), value.kind == Kind::MemRef});
      for (size_t i = 0; i <= value.shape.size(); ++i)
        arguments.push_back(slots[i].i64);
    }
    if (value.element.isAggregate())
      arguments.push_back(value.wordsPerElement);
    return {};
  }

  Result<Buffer> holdAggregate(const void *bytes, uint64_t size) {
    Result<Buffer> buffer = device.create(size);
    if (!buffer)
      return buffer;
    // Unlike an upload, this does not wait for the device.
    Result<> written =
        device.inTurn([&] { return device.write(sarekAddress(buffer->get()), bytes, size); });
    return written ? buffer : written.error();
  }

  /// Compiled code reads a tensor whenever it likes, since nothing can change one.
  Result<> setTensorsApart() {
    for (const Array &tensor : arrays) {
      auto writesIt = [&](const Array &other) { return other.isMemRef && other.overlaps(tensor); };
      if (tensor.isMemRef || std::ranges::none_of(arrays, writesIt))
        continue;
      uint64_t &slot = arguments[tensor.slot];
      Result<Buffer> copy =
          device.duplicate(referenceTo(reinterpret_cast<SarekMemory *>(slot)), tensor.bytes);
      if (!copy)
        return copy.error();
      slot = keep(std::move(*copy));
    }
    return {};
  }

  /// The slot for a buffer that lasts as long as this run.
  uint64_t keep(Buffer buffer) {
    return reinterpret_cast<uint64_t>(temporaries.emplace_back(std::move(buffer)).get());
  }

  Result<> give(const ValueLayout &value, Buffer buffer, const uint64_t *lowered,
                SarekSlot *slots) {
    if (value.kind == Kind::Element && buffer)
      return device.download({reinterpret_cast<char *>(slots), value.element.size}, buffer);
    std::memcpy(slots, lowered, (1 + value.shape.size()) * sizeof(SarekSlot));
    if (!buffer)
      return {};

    if (value.kind == Kind::MemRef) {
      slots->memory = wrap(buffer.get()->isBorrowed ? buffer.get()->parent : buffer);
      return {};
    }
    // The caller may go on to write to a result, or to the argument that it came from.
    bool isShared = buffer.get()->isBorrowed || sarekIsShared(buffer.get());
    Result<Buffer> own =
        isShared ? device.duplicate(buffer, bytesOf(value, slots + 1)) : std::move(buffer);
    slots->memory = own ? wrap(std::move(*own)) : nullptr;
    return slots->memory ? Result<>() : own.error();
  }

  SarekProgram &program;
  Device &device;
  /// Enough that the usual call takes nothing from the heap.
  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory{stack.data(), stack.size()};
  std::pmr::vector<uint64_t> arguments{&memory}, results{&memory};
  std::pmr::vector<uint32_t> bufferSlots{&memory};
  std::pmr::vector<Array> arrays{&memory};
  std::pmr::vector<Buffer> temporaries{&memory};
};

} // namespace

SarekError *sarekRun(SarekProgram *program, const SarekSlot *arguments, size_t argumentSlots,
                     SarekSlot *results, size_t resultSlots, const SarekInterrupt *interrupt) {
  if (SarekError *error = checkGiven({{"the program", program},
                                      {"the list of arguments", arguments, argumentSlots},
                                      {"the list of results", results, resultSlots}}))
    return error;
  if (argumentSlots != program->argumentSlots || resultSlots != program->resultSlots)
    return wrap(Error{"the program has " + to_string(program->argumentSlots) +
                          " slots of arguments and " + to_string(program->resultSlots) +
                          " of results, but was given " + to_string(argumentSlots) + " and " +
                          to_string(resultSlots),
                      ErrorKind::Value});
  Run run(*program);
  Result<> outcome = run.takeArguments(arguments);
  if (outcome)
    outcome = run.start(interrupt && interrupt->isRequested
                            ? Interrupt(interrupt->isRequested, interrupt->context)
                            : Interrupt());
  return wrap(outcome ? run.giveResults(results) : outcome);
}
