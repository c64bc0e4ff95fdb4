#include "Runtime/Call.h"

#include <algorithm>
#include <set>

using namespace sarek::runtime;

/// For errors that belong to no one place, such as a device's own.
constexpr int32_t noSite = -1;

static const Site *findSite(const Program &program, int64_t site) {
  bool exists = site >= 0 && std::cmp_less(site, program.sites.size());
  return exists ? &program.sites[site] : nullptr;
}

static Error errorAt(const Site *site, const Error &cause) {
  return Error::at(site ? site->location : "", cause.message, cause.kind);
}

static Error describe(const SarekFailure &check, const Program &program) {
  const Site *site = findSite(program, check.sitePlusOne - 1);
  if (!site)
    return errorAt(nullptr, {"a check failed at a site that the program does not list"});

  std::string message = site->message;
  size_t count = std::min<size_t>(site->detailCount, std::size(check.details));
  for (int64_t detail : std::span(check.details, count))
    if (size_t hole = message.find("{}"); hole != std::string::npos)
      message.replace(hole, 2, std::to_string(detail));
  return errorAt(site, {message, kindOfCheck(site->message)});
}

static thread_local SarekCall *innermost = nullptr;

SarekCall::SarekCall(LoadedProgram &loaded, Interrupt interrupt)
    : loaded(loaded), device(loaded.device), holdings(device), interrupt(interrupt),
      outer(std::exchange(innermost, this)) {}

SarekCall::~SarekCall() { innermost = outer; }

SarekCall &SarekCall::current() { return *innermost; }

bool SarekCall::finish() {
  hasUnseenOutcome = false;
  if (interrupt.hasStopped())
    error = error.value_or(errorAt(nullptr, {"the run was interrupted", ErrorKind::Interrupted}));
  if (Status finished = device.finish(); !finished) {
    error = error.value_or(errorAt(nullptr, finished.error()));
  } else if (device.hasFailedCheck()) {
    Result<SarekFailure> check = device.takeFailedCheck();
    error =
        error.value_or(check ? describe(*check, loaded.program) : errorAt(nullptr, check.error()));
  }
  return !error;
}

bool SarekCall::proceed(const Status &status, int32_t site) {
  if (!status)
    fail(status.error(), site);
  else if (device.hasFailedCheck() || isInterrupted())
    finish();
  return !error;
}

bool SarekCall::isInterrupted() {
  // The callback may use this device, and must not find our failure there.
  return interrupt.isDue() && (!hasUnseenOutcome || finish()) && interrupt.ask();
}

bool SarekCall::launch(int32_t kernel, const Grid &grid, std::span<const uint64_t> arguments,
                       int32_t site) {
  if (error || std::ranges::min(grid) <= 0)
    return !error;
  // Waiting first keeps the device's work out of the time that is set aside as compiling.
  if (!loaded.kernels[kernel] &&
      !(finish() && proceed(loaded.loadKernel(kernel, compileMilliseconds), site)))
    return false;
  ++launches;
  LoadedKernel &code = *loaded.kernels[kernel];
  hasUnseenOutcome |= code.mustBeAwaited();
  if (!profile.empty()) [[unlikely]]
    return proceed(launchProfiled(kernel, grid, arguments), site);
  return proceed(code.launch(grid, arguments), site);
}

Result<> SarekCall::launchProfiled(int32_t kernel, const Grid &grid,
                                   std::span<const uint64_t> arguments) {
  LoadedKernel &code = *loaded.kernels[kernel];
  Result<double> milliseconds = device.time([&] { return code.launch(grid, arguments); });
  if (!milliseconds)
    return milliseconds.error();

  auto bytesIn = [&](const std::vector<uint32_t> &slots) {
    std::set<uint64_t> addresses;
    uint64_t bytes = 0;
    for (uint32_t slot : slots)
      if (addresses.insert(arguments[slot]).second)
        bytes += holdings.bytesAt(arguments[slot]);
    return bytes;
  };
  const KernelOrigin &origin = loaded.program.origins[kernel];
  KernelProfile &totals = profile[kernel];
  ++totals.launches;
  totals.milliseconds += *milliseconds;
  totals.bytes += bytesIn(origin.reads) + bytesIn(origin.writes);
  return {};
}

void SarekCall::fail(const Error &cause, int32_t site) {
  if (finish())
    error = errorAt(findSite(loaded.program, site), cause);
}

void SarekCall::fail(const SarekFailure &check) {
  if (finish())
    error = describe(check, loaded.program);
}

SarekBuffer *sarekAllocate(SarekCall *call, uint64_t bytes, uint32_t flags, int32_t site) {
  Result<SarekBuffer *> buffer = call->device.allocate(bytes, flags);
  if (!buffer) {
    call->fail(buffer.error(), site);
    return nullptr;
  }
  call->holdings.add(**buffer);
  return *buffer;
}

bool sarekRead(SarekCall *call, void *host, const void *device, uint64_t bytes) {
  call->hasUnseenOutcome = false;
  return call->proceed(call->device.read(host, device, bytes), noSite);
}

bool sarekWrite(SarekCall *call, void *device, const void *host, uint64_t bytes) {
  return call->proceed(call->device.write(device, host, bytes), noSite);
}

bool sarekLaunch(SarekCall *call, int32_t kernel, int64_t x, int64_t y, int64_t z,
                 const uint64_t *arguments, int32_t argumentCount, int32_t site) {
  return call->launch(kernel, {x, y, z}, std::span(arguments, argumentCount), site);
}

bool sarekPoll(SarekCall *call) { return call->proceed({}, 0); }

int64_t sarekWorkerCount(const SarekCall *call) { return call->device.info().processorCount; }

void sarekFail(SarekCall *call, const SarekFailure *failure) { call->fail(*failure); }
