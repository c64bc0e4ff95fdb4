// A compiled program, and how to run it.
#ifndef SAREK_RUNTIME_PROGRAM_H
#define SAREK_RUNTIME_PROGRAM_H

#include "Runtime/Device.h"
#include "Runtime/Interrupt.h"

#include <functional>

namespace sarek::runtime {

/// A place where a program may fail. Allocations and launches use only its location.
struct Site {
  /// "file:line:column"
  std::string location;
  /// Its first `detailCount` `{}`s stand for the failure's details, as signed numbers.
  std::string message;
  unsigned detailCount = 0;
};

/// What kind of error a failed check is. Its message says so in its first words, since that is the
/// part of a check which every step of the compiler, and the interpreter, hands on.
ErrorKind kindOfCheck(std::string_view message);

/// What a profile says of a kernel.
struct KernelOrigin {
  /// "file:line:column" of the loop or the kernel in the source.
  std::string location;
  std::string schedule;
  /// The slots of a launch that hold the address of a buffer which it may read, or may write.
  std::vector<uint32_t> reads, writes;
};

struct Program {
  SarekEntry entry = nullptr;
  std::vector<Site> sites;
  /// One for each kernel number, called on that kernel's first launch. An error is reported at the
  /// launch's site.
  std::vector<std::function<Result<KernelCode>()>> kernels;
  /// One for each kernel number, unless the program is never profiled.
  std::vector<KernelOrigin> origins;
};

/// Totals over the launches of one kernel.
struct KernelProfile {
  uint64_t launches = 0;
  double milliseconds = 0;
  /// The whole size of each buffer that a launch may read, plus that of each that it may write.
  uint64_t bytes = 0;
};

/// The slots that a SarekEntry takes, and the buffers that they name.
class Arguments {
public:
  void addScalar(uint64_t bits) { slots.push_back(bits); }
  void addArray(Buffer buffer, std::span<const int64_t> sizes);

private:
  friend class LoadedProgram;

  std::vector<uint64_t> slots;
  std::vector<uint32_t> bufferSlots;
  std::vector<Buffer> buffers;
};

struct RunReport {
  /// Until the results are complete on the device, less `compileMilliseconds`.
  double milliseconds = 0;
  /// Compiling and loading the kernels that this run was the first to launch.
  double compileMilliseconds = 0;
  uint64_t launches = 0;
  /// The most that the run held, with its results and without its arguments.
  uint64_t peakBytes = 0;
};

/// A program on one device, with the kernels that it has launched so far. Several threads may run
/// it at once.
class LoadedProgram {
public:
  LoadedProgram(Device &device, Program program);
  ~LoadedProgram();

  /// Fills `results` as SarekEntry describes; pass each buffer's slot to Buffer::adopt. Dropping
  /// one run's results before the next lets it reuse their memory.
  ///
  /// An error reads `file:line:column: error: message`. The run has then freed all that it held,
  /// `results` means nothing, and the program can run again.
  ///
  /// Given a `profile`, with a place for each kernel, it waits for each launch and adds it there.
  Result<RunReport> run(const Arguments &arguments, std::span<uint64_t> results,
                        std::span<KernelProfile> profile = {});

  /// Like `run`, but reads no clock, and waits for the device only if an error may be waiting
  /// there. `bufferSlots` lists the arguments that are buffers. It overwrites those.
  Result<> start(std::span<uint64_t> arguments, std::span<const uint32_t> bufferSlots,
                 std::span<uint64_t> results, Interrupt interrupt = {});

  /// The time spent compiling and loading kernels, over all runs, failed ones too.
  double compileMilliseconds() const { return compileTime; }

private:
  friend struct ::SarekCall;

  Result<> enter(SarekCall &call, std::span<uint64_t> arguments,
                 std::span<const uint32_t> bufferSlots, std::span<uint64_t> results);
  /// Adds the time that it takes to `milliseconds`.
  Result<> loadKernel(int32_t number, double &milliseconds);

  Device &device;
  std::shared_ptr<Device> keptAlive;
  Program program;
  /// Each is null until it is loaded, and then owned.
  std::vector<std::atomic<LoadedKernel *>> kernels;
  std::mutex loading;
  std::atomic<double> compileTime = 0;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_PROGRAM_H
