#include "Compiler/Steps.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/KernelLimits.h"
#include "Conversion/KernelsToTasks/KernelsToTasks.h"
#include "Conversion/Vectorize/SplitBlocks.h"
#include "Conversion/Vectorize/Vectorize.h"
#include "Dialect/Registry/ResolveIntrinsics.h"
#include "Dialect/Transforms/PollWhileWaiting.h"
#include "Dialect/Transforms/SplitAggregates.h"
#include "Dialect/Transforms/TailCalls.h"
#include "Dialect/Transforms/VerifyKernels.h"

using namespace mlir;
using namespace sarek;

ArrayRef<Step> sarek::allSteps() {
  static const std::vector<Step> steps = {
      {"resolve-intrinsics",
       [](ModuleOp module, const Target &target) {
         return resolveIntrinsics(module, target.isGpu() ? Platform::Cuda : Platform::Cpu);
       }},
      {"lower-tail-calls", [](ModuleOp module, const Target &) { return lowerTailCalls(module); }},
      {"lower-arithmetic", lowerArithmetic},
      {"verify-kernels", [](ModuleOp module, const Target &) { return verifyKernels(module); }},
      {"verify-kernel-limits", verifyKernelLimits},
      {"poll-while-waiting",
       [](ModuleOp module, const Target &) { return pollWhileWaiting(module); }},
      {"kernels-to-tasks", kernelsToTasks},
      {"split-blocks", splitBlocks},
      {"split-aggregates", [](ModuleOp module, const Target &) { return splitAggregates(module); }},
      {"vectorize", vectorize},
  };
  return steps;
}
