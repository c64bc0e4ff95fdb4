#include "Conversion/ToGPU/ToGPU.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// Shuffles a value of any width, 32 bits at a time.
static Value shuffleWords(Emitter &e, gpu::ShuffleMode mode, Value value, Scalar operand,
                          unsigned subgroupSize) {
  Type word = e.getI32Type();
  auto shuffle = [&](Scalar bits) {
    return e(e.make<gpu::ShuffleOp>(bits.unsignedTo(word), operand.unsignedTo(word),
                                    e.constant(subgroupSize, word), mode)
                 .getShuffleResult());
  };
  Scalar bits = e.toBits(value), shuffled = shuffle(bits);
  if (bits.getType().isInteger(64))
    shuffled = shuffled.unsignedTo(bits.getType()) | shuffle(bits >> 32).unsignedTo(bits.getType())
                                                         << 32;
  return e.fromBits(shuffled, value.getType());
}

static Scalar laneId(Emitter &e) { return e.fold<gpu::LaneIdOp>(IntegerAttr()); }

static Value lowerShuffle(Emitter &e, ShuffleOp shuffle, ArrayRef<int32_t> block,
                          unsigned subgroupSize) {
  static constexpr gpu::ShuffleMode modes[] = {gpu::ShuffleMode::IDX, gpu::ShuffleMode::XOR,
                                               gpu::ShuffleMode::UP, gpu::ShuffleMode::DOWN};
  if (subgroupSize == 1)
    return shuffle.getValue();
  auto mode = static_cast<unsigned>(shuffle.getMode());
  Scalar operand = e(shuffle.getOperand());
  unsigned threads = block[0] * block[1] * block[2];
  if (threads % subgroupSize == 0 && matchPattern(operand.isBelow(subgroupSize), m_One()))
    return shuffleWords(e, modes[mode], shuffle.getValue(), operand, subgroupSize);

  // The hardware wraps a lane that is out of range, and reads garbage from one that is missing.
  Scalar lane = laneId(e), thread = e.index(0);
  for (int axis = 2; axis >= 0; --axis)
    thread = thread * block[axis] + e.fold<gpu::ThreadIdOp>(static_cast<gpu::Dimension>(axis));
  Scalar lanes = threads % subgroupSize == 0 ? e.index(subgroupSize)
                                             : (lane - thread + threads).min(subgroupSize);
  Scalar other = std::array{operand, lane ^ operand, lane - operand, lane + operand}[mode];
  return shuffleWords(e, gpu::ShuffleMode::IDX, shuffle.getValue(),
                      e.select(other.isBelow(lanes), other, lane), subgroupSize);
}

static void convertBody(gpu::GPUFuncOp function, ArrayRef<int32_t> block, unsigned subgroupSize) {
  function.walk([&](Operation *op) {
    Emitter e(op);
    auto replace = [&](Values values) {
      op->replaceAllUsesWith(values);
      op->erase();
    };
    TypeSwitch<Operation *>(op)
        .Case([&](ThreadIdOp id) {
          replace({e.make<gpu::ThreadIdOp>(static_cast<gpu::Dimension>(id.getAxis()))});
        })
        .Case([&](BlockIdOp id) {
          replace({e.make<gpu::BlockIdOp>(static_cast<gpu::Dimension>(id.getAxis()))});
        })
        .Case([&](LaneIdOp) { replace({laneId(e)}); })
        .Case([&](ShuffleOp shuffle) { replace({lowerShuffle(e, shuffle, block, subgroupSize)}); })
        .Case([&](SharedOp shared) {
          replace({function.addWorkgroupAttribution(shared.getType(), shared.getLoc())});
        })
        .Case([&](BarrierOp) { replace(e.make<gpu::BarrierOp>()->getResults()); })
        .Case([&](ReturnOp) { replace(e.make<gpu::ReturnOp>()->getResults()); });
  });
}

static gpu::GPUFuncOp convertKernel(KernelOp kernel, std::array<int64_t, 3> shape,
                                    unsigned subgroupSize) {
  Emitter e(kernel);
  e.setInsertionPointToStart(e.make<gpu::GPUModuleOp>(kernel.getName()).getBody());
  auto function = e.make<gpu::GPUFuncOp>(kernel.getName(), kernel.getFunctionType());
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), e.getUnitAttr());
  SmallVector<int32_t> block(shape.begin(), shape.end());
  function.setKnownBlockSize(block);
  function.setArgAttrsAttr(kernel.getArgAttrsAttr());
  function.getBody().takeBody(kernel.getBody());
  convertBody(function, block, subgroupSize);
  return function;
}

void sarek::convertToGpu(ModuleOp module, const Target &target) {
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  UnitAttr::get(module.getContext()));
  SymbolTable kernels(module);
  SmallVector<LaunchOp> launches;
  module.walk([&](LaunchOp launch) { launches.push_back(launch); });

  DenseMap<KernelOp, gpu::GPUFuncOp> converted;
  for (LaunchOp launch : launches) {
    auto kernel = kernels.lookup<KernelOp>(launch.getKernel());
    std::array<int64_t, 3> block = launch.getBlockShape();
    if (!converted.contains(kernel))
      converted[kernel] = convertKernel(kernel, block, target.subgroupSize);
    Emitter e(launch);
    ValueRange grid = launch.getSizes();
    e.make<gpu::LaunchFuncOp>(
        converted[kernel], gpu::KernelDim3{grid[0], grid[1], grid[2]},
        gpu::KernelDim3{e.index(block[0]), e.index(block[1]), e.index(block[2])},
        /*dynamicSharedMemorySize=*/nullptr, launch.getArguments());
    launch.erase();
  }
  for (KernelOp kernel : llvm::make_early_inc_range(module.getOps<KernelOp>()))
    kernel.erase();
}
