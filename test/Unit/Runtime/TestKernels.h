// Small kernels, each written for the CPU, in PTX and in GLSL.
#ifndef SAREK_TEST_UNIT_RUNTIME_TESTKERNELS_H
#define SAREK_TEST_UNIT_RUNTIME_TESTKERNELS_H

#include "Runtime/Device.h"

namespace sarek::runtime::test {

// Each takes `(int64_t *data, int64_t k)`. Below, `i` is the task, or the block's x + y + z.
enum TestKernel : int32_t {
  /// data[i] += i + k
  AddIndex,
  /// data[0] += 1 and data[1] += i, atomically, unless a check has failed
  Count,
  /// Fails at site `k` with details i and -7, where i is 3
  FailAtThree,
  TestKernelCount,
};

KernelCode codeFor(TestKernel kernel, DeviceKind kind);

SpirvKernel spirvFor(TestKernel kernel);

/// Prints "hello from the GPU".
PtxKernel printingPtx();

} // namespace sarek::runtime::test

#endif // SAREK_TEST_UNIT_RUNTIME_TESTKERNELS_H
