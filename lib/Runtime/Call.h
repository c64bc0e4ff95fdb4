// The state of one run, behind the functions that compiled host code calls.
#ifndef SAREK_RUNTIME_CALL_H
#define SAREK_RUNTIME_CALL_H

#include "Runtime/Memory/Allocation.h"
#include "Runtime/Program.h"

struct SarekCall {
  using Error = sarek::runtime::Error;
  using Status = sarek::runtime::Result<>;

  explicit SarekCall(sarek::runtime::LoadedProgram &loaded,
                     sarek::runtime::Interrupt interrupt = {});
  SarekCall(const SarekCall &) = delete;
  SarekCall &operator=(const SarekCall &) = delete;
  ~SarekCall();

  /// The run that this thread is in.
  static SarekCall &current();

  // These return false once the run has failed, and `error` then says why.

  /// Waits for the device, and reports what went wrong there.
  bool finish();
  /// Goes on after an operation of the device, without waiting for it.
  bool proceed(const Status &status, int32_t site);
  bool launch(int32_t kernel, const sarek::runtime::Grid &grid, std::span<const uint64_t> arguments,
              int32_t site);

  // An earlier launch's failure comes before these, since it may be their cause.

  void fail(const Error &cause, int32_t site);
  void fail(const SarekFailure &check);

  sarek::runtime::LoadedProgram &loaded;
  sarek::runtime::Device &device;
  sarek::runtime::Holdings holdings;
  sarek::runtime::Interrupt interrupt;
  uint64_t launches = 0;
  double compileMilliseconds = 0;
  /// Empty unless the run is profiled.
  std::span<sarek::runtime::KernelProfile> profile;
  bool waitsAtEnd = false;
  /// Whether a kernel that can fail or print was launched since the last wait.
  bool hasUnseenOutcome = false;
  std::optional<Error> error;

  /// On the CPU, where runs go on side by side, each has an error word of its own.
  SarekFailure cpuFailure = {};
  SarekErrorWord cpuErrorWord = {0, &cpuFailure};

private:
  bool isInterrupted();
  Status launchProfiled(int32_t kernel, const sarek::runtime::Grid &grid,
                        std::span<const uint64_t> arguments);

  /// An interrupt's callback may start a run within this one.
  SarekCall *outer;
};

#endif // SAREK_RUNTIME_CALL_H
