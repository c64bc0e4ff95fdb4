// A program that is ready to run on one device, whether compiled or interpreted.
#ifndef SAREK_VALUES_EXECUTABLE_H
#define SAREK_VALUES_EXECUTABLE_H

#include "Values/HostValue.h"

#include <vector>

namespace sarek {

struct RunStatistics {
  /// From inputs on the device to results complete there, without any compiling.
  double milliseconds = 0;
  uint64_t launches = 0;
  /// The most that the run held, with its results and without its inputs.
  uint64_t peakBytes = 0;
};

/// The error of a failed run reads `file:line:column: error: ...`, and leaves the executable
/// usable.
class Executable {
public:
  virtual ~Executable() = default;

  /// Takes one value for each argument of the entry function, which it must fit, to the device.
  virtual llvm::Error setInputs(std::vector<HostValue> inputs) = 0;
  /// Runs once, from the inputs as they were given.
  virtual llvm::Expected<RunStatistics> run() = 0;
  /// Brings back the results of the last run.
  virtual llvm::Expected<std::vector<HostValue>> takeResults() = 0;
  /// The time spent compiling so far. Kernels are compiled on their first launch.
  virtual double compileMilliseconds() const = 0;
};

} // namespace sarek

#endif // SAREK_VALUES_EXECUTABLE_H
