#include "Conversion/NestsToKernels/NestsToKernels.h"

#include "Conversion/NestsToKernels/Bufferize.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

/// A buffer for each result of `loop`, which takes the result's place.
static Values allocateResults(Emitter &e, FusedOp loop) {
  Values buffers;
  for (OpResult result : loop.getResults()) {
    if (loop.isTotal(result.getResultNumber())) {
      buffers.push_back(e.make<AllocOp>(MemRefType::get(1, result.getType()), ValueRange()));
      Emitter after(loop->getNextNode());
      Value total = after.load(buffers.back(), 0);
      total.getDefiningOp()->setAttr(totalLoadName, e.getUnitAttr());
      result.replaceAllUsesWith(total);
      continue;
    }
    auto type = cast<MemRefType>(result.getType());
    Values dynamicSizes;
    for (auto [dimension, size] : llvm::enumerate(loop.getSizes()))
      if (type.isDynamicDim(dimension))
        dynamicSizes.push_back(size);
    buffers.push_back(e.make<AllocOp>(type, dynamicSizes));
    result.replaceAllUsesWith(buffers.back());
  }
  return buffers;
}

static Value asOneRow(Emitter &e, Value buffer, Value size) {
  auto row =
      MemRefType::get(ShapedType::kDynamic, cast<MemRefType>(buffer.getType()).getElementType());
  return e.make<memref::ReinterpretCastOp>(row, buffer, e.getIndexAttr(0),
                                           ArrayRef<OpFoldResult>(size),
                                           ArrayRef<OpFoldResult>(e.getIndexAttr(1)));
}

/// Makes a loop of several dimensions one-dimensional, if it uses its indices only to walk dense
/// buffers of its own shape.
static void linearize(Emitter &e, FusedOp loop, Values &destinations) {
  SizeEqualities equalities(loop);
  SetVector<memref::LoadOp> loads;
  for (Value index : loop.getIndices())
    for (Operation *user : index.getUsers()) {
      auto load = dyn_cast<memref::LoadOp>(user);
      if (!load || !llvm::equal(load.getIndices(), loop.getIndices()) ||
          !load.getMemRefType().getLayout().isIdentity() ||
          loop->isAncestor(load.getMemref().getParentBlock()->getParentOp()) ||
          !equalities.hasSizes(load.getMemref(), loop.getSizes()))
        return;
      loads.insert(load);
    }

  Value size = e.product(loop.getSizes());
  for (memref::LoadOp load : loads)
    load->setOperands({asOneRow(e, load.getMemref(), size), loop.getIndices().front()});
  for (Value &destination : destinations)
    destination = asOneRow(e, destination, size);
  loop.getBody()->eraseArguments(1, loop.getSizes().size() - 1);
  loop->setOperands(size);
}

/// One thread for each point. Dimensions beyond a launch's three share its last.
static void scheduleRange(Launcher &launcher, FusedOp loop, ValueRange destinations) {
  Emitter &e = launcher.e;
  Values sizes = concatenate(llvm::reverse(loop.getSizes())), range = sizes;
  if (range.size() > 3) {
    range.resize(3);
    range.back() = e.product(ValueRange(sizes).drop_front(2));
  }
  launcher.range(range, [&] {
    Values indices;
    for (unsigned axis = 0; axis < range.size(); ++axis)
      indices.push_back(e.fold<GlobalIdOp>(static_cast<Axis>(axis)));
    while (indices.size() < sizes.size()) {
      Scalar rest = e(indices.pop_back_val());
      Value size = sizes[indices.size()];
      indices.append({rest.mod(size), rest.floorDiv(size)});
    }
    std::reverse(indices.begin(), indices.end());
    for (auto [value, destination] :
         llvm::zip_equal(e.inlineBlock(*loop.getBody(), indices), destinations))
      e.make<memref::StoreOp>(value, destination, indices);
  });
}

static void schedule(FusedOp loop, const Target &target, SymbolTable &symbols) {
  Emitter e(loop);
  auto launcherFor = [&](StringRef pattern) {
    StringRef function = loop->getParentOfType<func::FuncOp>().getName();
    return Launcher(e, target, symbols, (function + "_" + pattern).str());
  };

  Values destinations = allocateResults(e, loop);
  if (loop.getSizes().size() > 1)
    linearize(e, loop, destinations);
  if (loop.getSizes().size() > 1) {
    Launcher launcher = launcherFor("map");
    return scheduleRange(launcher, loop, destinations);
  }

  FlatLoop flat(loop, destinations);
  auto use = [&](StringRef pattern, auto onCpu, auto onGpu) {
    Launcher launcher = launcherFor(pattern);
    (target.isGpu() ? onGpu : onCpu)(launcher, flat);
  };
  switch (flat.kind) {
  case FlatLoop::Kind::Map:
    return use("map", scheduleCpuMap, scheduleGpuMap);
  case FlatLoop::Kind::Reduce:
    return use("reduce", scheduleCpuReduce, scheduleGpuReduce);
  case FlatLoop::Kind::Scan:
    return use("scan", scheduleCpuScan, scheduleGpuScan);
  }
}

/// A total that no kernel reads is written where the host can read it with no copy.
static void placeTotals(ModuleOp module) {
  module.walk([](memref::LoadOp load) {
    auto buffer = load.getMemref().getDefiningOp<AllocOp>();
    if (load->removeAttr(totalLoadName) && buffer && !load->use_empty())
      buffer.setHost(llvm::count_if(buffer->getUsers(), llvm::IsaPred<LaunchOp>) == 1);
  });
}

static LogicalResult verifyFlat(FusedOp loop) {
  WalkResult walk = loop.getBody()->walk([](Operation *op) -> WalkResult {
    if (isa<FusedOp, AllocOp>(op))
      return op->emitError("compiled devices do not run an array op inside the body of another");
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  if (!llvm::all_of(loop.getYielded().getTypes(), isScalar))
    return loop.emitError("compiled devices do not run a body that yields an array");
  return success();
}

LogicalResult sarek::nestsToKernels(ModuleOp module, const Target &target) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    bufferize(function);
    SmallVector<FusedOp> loops;
    function.walk<WalkOrder::PreOrder>([&](FusedOp loop) {
      loops.push_back(loop);
      return WalkResult::skip();
    });
    for (FusedOp loop : loops) {
      if (failed(verifyFlat(loop)))
        return failure();
      schedule(loop, target, symbols);
      loop.erase();
    }
  }
  placeTotals(module);
  return success();
}
