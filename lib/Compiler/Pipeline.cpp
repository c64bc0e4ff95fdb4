#include "Compiler/Pipeline.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/ArraysToNests/ArraysToNests.h"
#include "Conversion/ArraysToNests/CopiesToNests.h"
#include "Conversion/ArraysToNests/ExpandElementwise.h"
#include "Conversion/ArraysToNests/SortsToNests.h"
#include "Conversion/ArraysToNests/ViewsToNests.h"
#include "Conversion/Flatten/Flatten.h"
#include "Conversion/KernelLimits.h"
#include "Conversion/KernelsToTasks/KernelsToTasks.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Conversion/NestsToKernels/KeepOnDevice.h"
#include "Conversion/NestsToKernels/NestsToKernels.h"
#include "Conversion/ToGPU/FixBlockShapes.h"
#include "Conversion/ToGPU/LoosenAlignment.h"
#include "Conversion/ToGPU/ToGPU.h"
#include "Conversion/Vectorize/FixStrides.h"
#include "Conversion/Vectorize/SplitBlocks.h"
#include "Conversion/Vectorize/Vectorize.h"
#include "Dialect/Registry/ResolveIntrinsics.h"
#include "Dialect/Transforms/CheckAccesses.h"
#include "Dialect/Transforms/ChecksToAsserts.h"
#include "Dialect/Transforms/ClarifySubviews.h"
#include "Dialect/Transforms/CollapseNests.h"
#include "Dialect/Transforms/CountIterations.h"
#include "Dialect/Transforms/CountReferences.h"
#include "Dialect/Transforms/DefineArithmetic.h"
#include "Dialect/Transforms/Derivatives/Differentiate.h"
#include "Dialect/Transforms/Fuse.h"
#include "Dialect/Transforms/Inline.h"
#include "Dialect/Transforms/LiftBranches.h"
#include "Dialect/Transforms/Polls.h"
#include "Dialect/Transforms/ProveChecks.h"
#include "Dialect/Transforms/Reshapes.h"
#include "Dialect/Transforms/Simplify.h"
#include "Dialect/Transforms/SizeRows.h"
#include "Dialect/Transforms/SplitAggregates.h"
#include "Dialect/Transforms/TailCalls.h"
#include "Dialect/Transforms/TrimKernels.h"
#include "Dialect/Transforms/VerifyKernels.h"
#include "Dialect/Transforms/VerifyLimits.h"
#include "Dialect/Transforms/VerifySource.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace sarek;

namespace {

enum class Devices : uint8_t { All, Cpu, Gpu, None };

/// A function of the module, and perhaps of the target or the options, that may fail.
struct Step {
  template <typename Function>
  Step(Stage stage, StringRef name, Function function, Devices devices = Devices::All)
      : stage(stage), name(name), devices(devices),
        run([function](ModuleOp module, const Settings &settings) {
          if constexpr (std::is_invocable_v<Function, ModuleOp>)
            return outcome(function, module);
          else if constexpr (std::is_invocable_v<Function, ModuleOp, Target>)
            return outcome(function, module, settings.target);
          else if constexpr (std::is_invocable_v<Function, ModuleOp, CompileOptions>)
            return outcome(function, module, settings.options);
          else
            return outcome(function, module, settings);
        }) {}

  template <typename Function, typename... Arguments>
  static LogicalResult outcome(Function function, const Arguments &...arguments) {
    if constexpr (std::is_void_v<decltype(function(arguments...))>)
      return function(arguments...), success();
    else
      return function(arguments...);
  }

  Stage stage;
  StringRef name;
  Devices devices;
  std::function<LogicalResult(ModuleOp, const Settings &)> run;
};

} // namespace

static Platform platformOf(const Target &target) {
  if (target.isVulkan())
    return Platform::Vulkan;
  return target.isGpu() ? Platform::Cuda : Platform::Cpu;
}

static ArrayRef<Step> pipeline() {
  using enum Stage;
  using Options = const CompileOptions &;
  constexpr int64_t gibibyte = 1 << 30, leastVulkanArray = 1 << 27;
  // clang-format off
  static const std::vector<Step> steps = {
      {Resolved, "verify-limits", verifyLimits},
      {Resolved, "keep-entries", [](ModuleOp m, Options o) { keepEntries(m, o.entry); }},
      {Resolved, "resolve-intrinsics", [](ModuleOp m, const Target &t) {
         return resolveIntrinsics(m, platformOf(t)); }},
      {Resolved, "linalg-to-arrays", linalgToArrays},
      {Resolved, "clarify-subviews", clarifySubviews},
      {Resolved, "lower-tail-calls", lowerTailCalls},
      {Resolved, "verify-kernels", verifyKernels},

      // Checks come first: upstream's folding would erase the accesses that fail.
      {Nests, "verify-source", verifySource},
      {Nests, "check-accesses", [](ModuleOp m, Options o) { checkAccesses(m, o.unchecked); }},
      {Nests, "expand-elementwise", expandElementwise},
      {Nests, "define-arithmetic", [](ModuleOp m, Options o) { defineArithmetic(m, o.unchecked); }},
      {Nests, "inline", inlineCalls},
      {Nests, "split-aggregates", splitAggregates},
      {Nests, "copies-to-nests", copiesToNests},
      {Nests, "views-to-nests", viewsToNests},
      {Nests, "arrays-to-nests", arraysToNests},
      {Nests, "differentiate", [](ModuleOp m, const Target &t) {
         return differentiate(m, t.isVulkan() ? leastVulkanArray : gibibyte); }},
      {Nests, "sorts-to-nests", sortsToNests},
      {Nests, "lift-deep-branches", liftDeepBranches},
      {Nests, "simplify", simplify},
      {Nests, "size-rows", sizeRows},
      {Nests, "hoist-invariants", hoistInvariants},
      {Nests, "simplify", simplify},
      {Nests, "fuse", fuse},
      {Nests, "simplify", simplify},
      // A loop that can no longer fail, or has lost a level, may fuse where it could not.
      {Nests, "prove-checks", proveChecks},
      {Nests, "fuse", fuse},
      {Nests, "collapse-nests", collapseNests},
      {Nests, "size-rows", sizeRows},
      {Nests, "simplify", simplify},
      {Nests, "fuse", fuse},
      {Nests, "simplify", simplify},
      {Nests, "collapse-nests", collapseNests},
      {Nests, "reshape-stored-arrays", reshapeStoredArrays},
      {Nests, "simplify", simplify},
      {Nests, "hoist-checks", [](ModuleOp m, const Settings &s) {
         if (!s.oneVersion) hoistChecks(m); }},
      {Nests, "simplify", simplify},

      {Kernels, "verify-kernel-limits", verifyKernelLimits},
      {Kernels, "checks-to-asserts", checksToAsserts},
      {Kernels, "count-iterations", countIterations},
      {Kernels, "poll-while-waiting", pollWhileWaiting},
      {Kernels, "keep-on-device", keepOnDevice, Devices::Gpu},
      {Kernels, "nests-to-kernels", nestsToKernels},
      {Kernels, "kernels-to-tasks", kernelsToTasks, Devices::Cpu},
      {Kernels, "fix-block-shapes", [](ModuleOp m, const Settings &s) {
         fixBlockShapes(m, s.target, s.oneVersion); }, Devices::Gpu},
      {Kernels, "simplify", simplify},
      {Kernels, "insert-polls", insertPolls, Devices::Gpu},
      {Kernels, "trim-kernels", trimKernels},
      {Kernels, "count-references", countReferences},

      {Flat, "flatten", flatten},
      {Flat, "simplify", simplify},
      {Flat, "trim-kernels", trimKernels},
      {Flat, "fix-strides", fixStrides, Devices::Cpu},
      {Flat, "loosen-alignment", [](ModuleOp m, Options o) {
         if (o.unalignedArguments) loosenAlignment(m); }, Devices::Gpu},
      {Flat, "to-gpu", convertToGpu, Devices::Gpu},

      {Vectors, "vectorize", vectorize, Devices::Cpu},

      // Parts of other steps, named so that tests can run them alone.
      {Vectors, "split-blocks", splitBlocks, Devices::None},
      {Vectors, "lower-arithmetic", lowerArithmetic, Devices::None},
  };
  // clang-format on
  return steps;
}

static LogicalResult run(ModuleOp module, const Step &step, const Settings &settings) {
  if (failed(step.run(module, settings)))
    return failure();
  if (settings.verifyEachStep && failed(verify(module)))
    return emitError(module.getLoc())
           << "internal error: step '" << step.name << "' made invalid IR";
  return success();
}

LogicalResult sarek::runStages(ModuleOp module, Stage first, Stage last, const Settings &settings) {
  Devices own = settings.target.isGpu() ? Devices::Gpu : Devices::Cpu;
  for (const Step &step : pipeline())
    if (step.stage >= first && step.stage <= last &&
        (step.devices == Devices::All || step.devices == own) &&
        failed(run(module, step, settings)))
      return failure();
  return success();
}

LogicalResult sarek::takeDerivatives(ModuleOp module, const Settings &settings) {
  for (const Step &step : pipeline()) {
    if (step.stage == Stage::Nests && failed(run(module, step, settings)))
      return failure();
    // From here on, a loop with no points knows the sizes of its rows.
    if (step.name == "size-rows")
      break;
  }
  return success();
}

LogicalResult sarek::runStep(ModuleOp module, StringRef name, const Settings &settings) {
  for (const Step &step : pipeline())
    if (step.name == name)
      return run(module, step, settings);
  return emitError(module.getLoc()) << "there is no step named '" << name << "'";
}
