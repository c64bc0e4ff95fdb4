#include "Dialect/Transforms/TrimKernels.h"

#include "Sarek/IR/KernelOps.h"

using namespace mlir;
using namespace sarek;

void sarek::trimKernels(ModuleOp module) {
  DenseMap<StringRef, SmallVector<LaunchOp>> launches;
  module.walk([&](LaunchOp launch) { launches[launch.getKernel()].push_back(launch); });

  for (KernelOp kernel : llvm::make_early_inc_range(module.getOps<KernelOp>())) {
    if (!launches.contains(kernel.getName())) {
      kernel.erase();
      continue;
    }
    BitVector unused;
    for (Value argument : kernel.getArguments())
      unused.push_back(argument.use_empty());
    (void)kernel.eraseArguments(unused);
    for (LaunchOp launch : launches[kernel.getName()]) {
      SmallVector<Value> kept;
      for (auto [number, argument] : llvm::enumerate(launch.getArguments()))
        if (!unused[number])
          kept.push_back(argument);
      launch.getArgumentsMutable().assign(kept);
    }
  }
}
