#include "Runtime/Program.h"

#include "Runtime/Call.h"

#include <chrono>
#include <cstdio>

namespace sarek::runtime {

using Clock = std::chrono::steady_clock;

static double millisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void Arguments::addArray(Buffer buffer, std::span<const int64_t> sizes) {
  slots.push_back(reinterpret_cast<uint64_t>(buffer.get()));
  slots.insert(slots.end(), sizes.begin(), sizes.end());
  buffers.push_back(std::move(buffer));
}

LoadedProgram::LoadedProgram(Device &device, Program program)
    : device(device), program(std::move(program)), kernels(this->program.kernels.size()) {}

Result<RunReport> LoadedProgram::run(const Arguments &arguments, std::span<uint64_t> results) {
  std::vector<uint64_t> referencesBefore;
  referencesBefore.reserve(arguments.buffers.size());
  for (const Buffer &buffer : arguments.buffers)
    referencesBefore.push_back(buffer.get()->references);
  double compileTimeBefore = compileTime;

  SarekCall call(*this);
  Clock::time_point start = Clock::now();
  bool returned = program.entry(&call, arguments.slots.data(), results.data());
  bool finished = call.finish();
  double elapsed = millisecondsSince(start);

  // What kernels printed is in C's buffer, and comes before whatever the caller prints.
  std::fflush(stdout);

  if (returned && finished) {
    double compiling = compileTime - compileTimeBefore;
    return RunReport{.milliseconds = elapsed - compiling,
                     .compileMilliseconds = compiling,
                     .launches = call.launches,
                     .peakBytes = call.holdings.peakBytes()};
  }

  // Host code stops where it fails, with its references still taken.
  call.holdings.freeAll();
  for (size_t i = 0; i < referencesBefore.size(); ++i)
    arguments.buffers[i].get()->references = referencesBefore[i];
  return call.error.value_or(Error{"error: the program failed without giving a reason"});
}

Result<> LoadedProgram::loadKernel(int32_t number) {
  Clock::time_point start = Clock::now();
  Result<KernelCode> code = program.kernels[number]();
  Result<std::unique_ptr<LoadedKernel>> kernel = code ? device.load(*code) : code.error();
  compileTime += millisecondsSince(start);
  if (!kernel)
    return kernel.error();
  kernels[number] = std::move(*kernel);
  return {};
}

} // namespace sarek::runtime
