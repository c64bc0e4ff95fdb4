#include "Conversion/KernelLimits.h"

#include "Dialect/Analysis/Roots.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

static constexpr uint64_t mostBytesPerThread = uint64_t{256} << 10;
static constexpr int64_t deepestCudaBlock = 64;

static uint64_t saturatingProduct(ArrayRef<int64_t> factors) {
  uint64_t product = 1;
  for (uint64_t factor : factors)
    product = llvm::SaturatingMultiply(product, factor);
  return product;
}

uint64_t sarek::arrayBytes(MemRefType type) {
  return llvm::SaturatingMultiply<uint64_t>(saturatingProduct(type.getShape()),
                                            scalarBytes(type.getElementType()));
}

static LogicalResult verifyBlock(LaunchOp launch, const Target &target) {
  std::array<int64_t, 3> shape = launch.getBlockShape();
  if (uint64_t threads = saturatingProduct(shape); threads > target.maxBlockThreads)
    return emitError(launch.getLoc())
           << "a block of " << threads << " threads is over the limit of " << target.maxBlockThreads
           << " threads a block";
  if (target.isGpu() && shape[2] > deepestCudaBlock)
    return emitError(launch.getLoc())
           << "a block of " << shape[2] << " threads along z is over "
           << (target.isVulkan() ? "the limit of " : "CUDA's limit of ") << deepestCudaBlock;
  return success();
}

template <typename ArrayOp>
static LogicalResult verifyMemory(KernelOp kernel, StringRef kind, uint64_t limit) {
  uint64_t total = 0;
  Operation *firstOver = nullptr;
  kernel.walk([&](ArrayOp array) {
    if (array.getType().hasStaticShape())
      total = llvm::SaturatingAdd(total, arrayBytes(array.getType()));
    if (total > limit && !firstOver)
      firstOver = array;
  });
  if (!firstOver)
    return success();
  return emitError(firstOver->getLoc())
         << "the kernel needs " << total << " bytes of " << kind
         << " memory, over this device's limit of " << limit << " bytes";
}

/// A thread has one array for each alloca, however often it runs it.
static LogicalResult verifyArraysStay(KernelOp kernel) {
  WalkResult walk = kernel.walk([](scf::YieldOp next) -> WalkResult {
    Operation *loop = next->getParentOp();
    for (Value carried : next.getOperands())
      if (isa<LoopLikeOpInterface>(loop) && isa<MemRefType>(carried.getType()))
        for (Value root : rootsOf(carried))
          if (auto array = root.getDefiningOp<memref::AllocaOp>(); array && loop->isAncestor(array))
            return emitError(array.getLoc())
                   << "a per-thread array cannot outlive the iteration that makes it";
    return success();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult sarek::verifyKernelLimits(ModuleOp module, const Target &target) {
  for (KernelOp kernel : module.getOps<KernelOp>())
    if (!kernel.isTask() &&
        (failed(verifyMemory<SharedOp>(kernel, "shared", target.sharedBytes)) ||
         failed(verifyMemory<memref::AllocaOp>(kernel, "per-thread", mostBytesPerThread)) ||
         failed(verifyArraysStay(kernel))))
      return failure();
  WalkResult walk = module.walk([&](LaunchOp launch) -> WalkResult {
    return launch.isRange() ? success() : verifyBlock(launch, target);
  });
  return failure(walk.wasInterrupted());
}
