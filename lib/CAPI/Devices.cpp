// The C interface's errors, devices and memory.
#include "CAPI/Handles.h"
#include "Runtime/Fork.h"

#include <charconv>

using namespace sarek::capi;
using namespace sarek::runtime;

static_assert(static_cast<int>(ErrorKind::Index) == SarekIndexError &&
              static_cast<int>(ErrorKind::Interrupted) == SarekInterrupted);

/// Takes `:number` off the end of `place`.
static uint32_t takeNumber(std::string &place) {
  uint32_t number = 0;
  if (size_t colon = place.rfind(':'); colon != std::string::npos) {
    std::from_chars(place.data() + colon + 1, place.data() + place.size(), number);
    place.resize(colon);
  }
  return number;
}

SarekError *sarek::capi::wrap(const Error &error) {
  std::string file = error.location;
  uint32_t column = takeNumber(file), line = takeNumber(file);
  return new SarekError{.kind = static_cast<SarekErrorKind>(error.kind),
                        .message = std::string(error.cause()),
                        .text = Error::at(error.location, error.cause(), error.kind).message,
                        .file = line == 0 && file == "<unknown>" ? "" : file,
                        .line = line,
                        .column = column};
}

SarekError *sarek::capi::checkGiven(std::initializer_list<Required> arguments) {
  for (const Required &argument : arguments)
    if (!argument.pointer && argument.count > 0)
      return wrap(Error{std::string(argument.name) + " is null", ErrorKind::Value});
  return nullptr;
}

SarekErrorKind sarekErrorKind(const SarekError *error) { return error->kind; }
const char *sarekErrorMessage(const SarekError *error) { return error->message.c_str(); }
const char *sarekErrorText(const SarekError *error) { return error->text.c_str(); }
const char *sarekErrorFile(const SarekError *error) { return error->file.c_str(); }
uint32_t sarekErrorLine(const SarekError *error) { return error->line; }
uint32_t sarekErrorColumn(const SarekError *error) { return error->column; }
void sarekReleaseError(SarekError *error) { delete error; }

const char *sarekListDevice(size_t position) {
  ForkDelay delay;
  static const std::vector<DeviceInfo> devices = listDevices();
  return position < devices.size() ? devices[position].name.c_str() : nullptr;
}

SarekError *sarekOpenDevice(const char *name, uint32_t threads, SarekDevice **device) {
  if (SarekError *error = checkGiven({{"the device's name", name}}, device))
    return error;
  bool isInterpreter = name == std::string_view("interp");
  Result<std::unique_ptr<Device>> opened = openDevice(isInterpreter ? "cpu" : name, threads);
  if (!opened)
    return wrap(opened.error());
  *device = new SarekDevice{share(std::move(*opened)), isInterpreter};
  return nullptr;
}

void sarekReleaseDevice(SarekDevice *device) { delete device; }

const char *sarekDeviceName(const SarekDevice *device) {
  return device->isInterpreter ? "interp" : device->device->info().name.c_str();
}

const char *sarekDeviceDescription(const SarekDevice *device) {
  return device->isInterpreter ? "the interpreter, on the program as it is written"
                               : device->device->info().description.c_str();
}

SarekError *sarekSynchronize(SarekDevice *device) {
  if (SarekError *error = checkGiven({{"the device", device}}))
    return error;
  return wrap(device->device->synchronize());
}

SarekError *sarekOrderAfterStream(SarekDevice *device, void *stream) {
  if (SarekError *error = checkGiven({{"the device", device}}))
    return error;
  return wrap(device->device->order(Device::Order::AfterStream, stream));
}

SarekError *sarekOrderBeforeStream(SarekDevice *device, void *stream) {
  if (SarekError *error = checkGiven({{"the device", device}}))
    return error;
  return wrap(device->device->order(Device::Order::BeforeStream, stream));
}

static SarekError *handOver(Result<Buffer> buffer, SarekMemory **memory) {
  *memory = buffer ? wrap(std::move(*buffer)) : nullptr;
  return *memory ? nullptr : wrap(buffer.error());
}

SarekError *sarekAllocateMemory(SarekDevice *device, uint64_t bytes, bool zeroed,
                                SarekMemory **memory) {
  if (SarekError *error = checkGiven({{"the device", device}}, memory))
    return error;
  return handOver(device->device->create(bytes, zeroed), memory);
}

SarekError *sarekWrapMemory(SarekDevice *device, void *address, uint64_t bytes,
                            void (*release)(void *context), void *context, SarekMemory **memory) {
  if (SarekError *error =
          checkGiven({{"the device", device}, {"the memory's address", address, bytes}}, memory))
    return error;
  return handOver(device->device->wrap(address, bytes, {release, context}), memory);
}

void sarekRetainMemory(SarekMemory *memory) {
  if (memory)
    sarekRetain(unwrap(memory));
}

void sarekReleaseMemory(SarekMemory *memory) {
  if (memory)
    sarekRelease(unwrap(memory));
}

uint64_t sarekMemorySize(const SarekMemory *memory) { return unwrap(memory)->bytes; }

void *sarekMemoryAddress(const SarekMemory *memory) {
  const SarekBuffer *buffer = unwrap(memory);
  return buffer->device->info().kind == DeviceKind::Vulkan ? nullptr : buffer->block.address;
}

SarekError *sarekExportMemory(SarekMemory *memory, void *stream) {
  if (SarekError *error = checkGiven({{"the memory", memory}}))
    return error;
  return wrap(unwrap(memory)->device->exportBuffer(referenceTo(memory), stream));
}

SarekError *sarekReadMemory(SarekMemory *memory, uint64_t offset, void *host, uint64_t bytes) {
  if (SarekError *error = checkGiven({{"the memory", memory}, {"the host's address", host, bytes}}))
    return error;
  return wrap(unwrap(memory)->device->download({static_cast<char *>(host), bytes},
                                               referenceTo(memory), offset));
}

SarekError *sarekWriteMemory(SarekMemory *memory, uint64_t offset, const void *host,
                             uint64_t bytes) {
  if (SarekError *error = checkGiven({{"the memory", memory}, {"the host's address", host, bytes}}))
    return error;
  return wrap(unwrap(memory)->device->overwrite(referenceTo(memory), offset,
                                                {static_cast<const char *>(host), bytes}));
}
