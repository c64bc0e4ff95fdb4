#include "Conversion/NestsToKernels/NestsToKernels.h"

#include "Conversion/NestsToKernels/Bufferize.h"
#include "Conversion/NestsToKernels/Contraction.h"
#include "Conversion/NestsToKernels/Emits.h"
#include "Conversion/NestsToKernels/Filter.h"
#include "Conversion/NestsToKernels/Gpu/ListedRows.h"
#include "Conversion/NestsToKernels/GridMap.h"
#include "Conversion/NestsToKernels/Hist.h"
#include "Conversion/NestsToKernels/RadixSort.h"
#include "Conversion/NestsToKernels/Rows.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Conversion/NestsToKernels/Stages.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace sarek;

/// A buffer for each result of `loop`, which takes the result's place.
static Values allocateResults(Emitter &e, FusedOp loop) {
  Values buffers;
  for (OpResult result : loop.getResults()) {
    auto yielded = dyn_cast<OpResult>(loop.getYielded()[result.getResultNumber()]);
    if (auto emit = yielded ? dyn_cast<EmitOp>(yielded.getOwner()) : nullptr) {
      buffers.push_back(emit.getInto()[yielded.getResultNumber()]);
      result.replaceAllUsesWith(buffers.back());
      continue;
    }
    if (loop.isTotal(result.getResultNumber())) {
      buffers.push_back(e.make<AllocOp>(MemRefType::get(1, result.getType()), ValueRange()));
      Emitter after(loop->getNextNode());
      Value total = after.load(buffers.back(), 0);
      total.getDefiningOp()->setAttr(totalLoadName, e.getUnitAttr());
      result.replaceAllUsesWith(total);
      continue;
    }
    buffers.push_back(allocateFor(e, result));
    result.replaceAllUsesWith(buffers.back());
  }
  return buffers;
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

/// Erases `loop`. Loops that its schedule leaves in host code join `pending`.
static void schedule(FusedOp loop, SmallVector<FusedOp> &pending, const Target &target,
                     SymbolTable &symbols) {
  // The schedules for a loop that has arrays inside take only maps.
  if (Cost(*loop.getBody()).holdsArrays &&
      !(loop.getOps<PrefixOp>().empty() && loop.getOps<TotalOp>().empty()))
    return runInSequence(storeResults(loop, {}));

  Emitter e(loop);
  auto launcherFor = [&](StringRef pattern) {
    StringRef function = loop->getParentOfType<func::FuncOp>().getName();
    return Launcher(e, target, symbols, (function + "_" + pattern).str());
  };

  Values destinations = allocateResults(e, loop);
  llvm::scope_exit erase([&] { loop.erase(); });
  if (!loop.getOps<EmitOp>().empty()) {
    loop = dropEmittedResults(loop, destinations);
    e.setInsertionPoint(loop);
    if (Launcher launcher = launcherFor("filter"); tryFilter(launcher, loop, destinations))
      return;
    Launcher launcher = launcherFor("hist");
    if (tryHist(launcher, loop, destinations))
      return;
    emitsToStores(launcher, loop);
  }
  if (Cost(*loop.getBody()).holdsArrays ||
      llvm::any_of(loop.getYielded().getTypes(), llvm::IsaPred<MemRefType>)) {
    loop = storeResults(loop, destinations);
    e.setInsertionPoint(loop);
    if (Launcher map = launcherFor("map"); target.isGpu() && tryListedRows(map, loop, destinations))
      return;
    Launcher rows = launcherFor("rows"), tiles = launcherFor("tiles");
    auto byRows = [&] { pending.append(scheduleRows(rows, loop)); };
    auto whole = [&] {
      std::optional<Contraction> contraction = Contraction::match(loop);
      if (!contraction)
        return byRows();
      (target.isGpu() ? scheduleGpuContraction : scheduleCpuContraction)(tiles, *contraction,
                                                                         byRows);
    };
    return pending.append(splitIntoStages(e, loop, target, whole));
  }

  if (loop.getSizes().size() > 1)
    linearize(e, loop, destinations);
  if (loop.getSizes().size() > 1) {
    loop = storeResults(loop, destinations);
    e.setInsertionPoint(loop);
    Launcher launcher = launcherFor("map");
    return scheduleGridMap(launcher, loop, destinations);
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
    if (load->removeAttr(totalLoadName) && buffer && !load->use_empty() &&
        buffer.getType().getShape().equals(1))
      buffer.setHost(llvm::count_if(buffer->getUsers(), llvm::IsaPred<LaunchOp>) == 1);
  });
}

LogicalResult sarek::nestsToKernels(ModuleOp module, const Target &target) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    bufferize(function);
    SmallVector<FusedOp> pending = outermostLoopsIn(function);
    for (size_t next = 0; next < pending.size(); ++next)
      schedule(pending[next], pending, target, symbols);
    // These are in host code, where the loops around some of them have been left.
    function.walk([&](SortOp sort) {
      Emitter e(sort);
      Launcher launcher(e, target, symbols, (function.getName() + "_sort").str());
      scheduleSort(launcher, sort);
    });
  }
  placeTotals(module);
  return success();
}
