#include "Runtime/Program.h"

#include "Runtime/Call.h"
#include "Runtime/Fork.h"

#include <chrono>
#include <cstdio>

namespace sarek::runtime {

using Clock = std::chrono::steady_clock;

static double millisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

ErrorKind kindOfCheck(std::string_view message) {
  static constexpr std::pair<std::string_view, ErrorKind> openings[] = {
      {"index ", ErrorKind::Index},
      {"slice ", ErrorKind::Index},
      {"dimension ", ErrorKind::Index},
      {"integer division ", ErrorKind::Division},
      {"assertion failed", ErrorKind::Assertion},
      {"out of memory", ErrorKind::Memory},
      {"a thread's loops ", ErrorKind::Device},
  };
  for (auto [opening, kind] : openings)
    if (message.starts_with(opening))
      return kind;
  return ErrorKind::Value;
}

void Arguments::addArray(Buffer buffer, std::span<const int64_t> sizes) {
  bufferSlots.push_back(slots.size());
  slots.push_back(reinterpret_cast<uint64_t>(buffer.get()));
  slots.insert(slots.end(), sizes.begin(), sizes.end());
  buffers.push_back(std::move(buffer));
}

LoadedProgram::LoadedProgram(Device &device, Program program)
    : device(device), keptAlive(device.weak_from_this().lock()), program(std::move(program)),
      kernels(this->program.kernels.size()) {}

LoadedProgram::~LoadedProgram() {
  (void)device.inTurn([&] {
    Result<> finished = device.finish();
    for (LoadedKernel *kernel : kernels)
      delete kernel;
    return finished;
  });
}

Result<RunReport> LoadedProgram::run(const Arguments &arguments, std::span<uint64_t> results,
                                     std::span<KernelProfile> profile) {
  std::vector<uint64_t> slots = arguments.slots;
  return device.inTurn([&]() -> Result<RunReport> {
    SarekCall call(*this);
    call.waitsAtEnd = true;
    call.profile = profile;
    Clock::time_point start = Clock::now();
    if (Result<> ran = enter(call, slots, arguments.bufferSlots, results); !ran)
      return ran.error();
    return RunReport{.milliseconds = millisecondsSince(start) - call.compileMilliseconds,
                     .compileMilliseconds = call.compileMilliseconds,
                     .launches = call.launches,
                     .peakBytes = call.holdings.peakBytes()};
  });
}

Result<> LoadedProgram::start(std::span<uint64_t> arguments, std::span<const uint32_t> bufferSlots,
                              std::span<uint64_t> results, Interrupt interrupt) {
  return device.inTurn([&] {
    SarekCall call(*this, interrupt);
    return enter(call, arguments, bufferSlots, results);
  });
}

Result<> LoadedProgram::enter(SarekCall &call, std::span<uint64_t> arguments,
                              std::span<const uint32_t> bufferSlots, std::span<uint64_t> results) {
  auto bufferIn = [&](uint32_t slot) { return reinterpret_cast<SarekBuffer *>(arguments[slot]); };
  for (uint32_t slot : bufferSlots)
    arguments[slot] = reinterpret_cast<uint64_t>(call.holdings.borrow(*bufferIn(slot)));

  bool returned = program.entry(&call, arguments.data(), results.data());
  if (!returned || call.waitsAtEnd || call.hasUnseenOutcome)
    call.finish();
  // What kernels printed is in C's buffer, and comes before whatever the caller prints.
  std::fflush(stdout);

  if (!returned || call.error) {
    // Host code stops where it fails, with its references still taken.
    call.holdings.freeAll();
    return call.error.value_or(Error{"error: the program failed without giving a reason"});
  }
  for (uint32_t slot : bufferSlots)
    sarekRelease(bufferIn(slot));
  return {};
}

Result<> LoadedProgram::loadKernel(int32_t number, double &milliseconds) {
  Clock::time_point start = Clock::now();
  ForkDelay delay;
  std::lock_guard locked(loading);
  if (kernels[number])
    return {};
  Result<KernelCode> code = program.kernels[number]();
  Result<std::unique_ptr<LoadedKernel>> kernel =
      code ? device.load(*code) : Error{code.error().message, ErrorKind::Compile};
  double elapsed = millisecondsSince(start);
  milliseconds += elapsed;
  compileTime += elapsed;
  if (!kernel)
    return kernel.error();
  kernels[number] = kernel->release();
  return {};
}

} // namespace sarek::runtime
